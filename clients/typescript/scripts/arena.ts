// Rewrites the arena's two generated files, which are committed so that it runs with cargo alone.
// With --check, fails if either is stale.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { arenaProgram } from "../test/support/arena.js";
import { REPOSITORY } from "../test/support/rust.js";

const PAGE: string = join(REPOSITORY, "examples/arena/page");

function keep(name: string, fresh: string): void {
  const path = join(PAGE, name);
  if (readFileSync(path, "utf8") === fresh) return;
  if (process.argv.includes("--check")) {
    console.error(`${path} is stale: run \`npm run arena\` in clients/typescript`);
    process.exitCode = 1;
  } else {
    writeFileSync(path, fresh);
  }
}

keep("game.ts", execFileSync(arenaProgram(), ["--typescript"], { encoding: "utf8" }));

const { outputFiles } = buildSync({
  absWorkingDir: PAGE,
  entryPoints: ["main.ts"],
  banner: { js: "// Built from main.ts by `npm run arena` in clients/typescript. Do not edit." },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  write: false,
});
keep("bundle.js", outputFiles.map((file) => file.text).join(""));
