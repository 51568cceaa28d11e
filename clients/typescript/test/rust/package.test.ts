import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { interop, REPOSITORY } from "../support/rust.js";

const PACKAGE = join(REPOSITORY, "clients/typescript");
const TYPES = join(PACKAGE, "test/types");
const TSC = "node_modules/.bin/tsc";

function run(cwd: string, program: string, ...args: string[]) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout.trim();
}

test("the tarball installs, type-checks from TypeScript 5.0 on, and runs", (context) => {
  const user = mkdtempSync(join(tmpdir(), "subs-client-"));
  context.after(() => rmSync(user, { recursive: true }));
  const tarball = run(PACKAGE, "npm", "pack", "--silent", "--pack-destination", user);
  writeFileSync(join(user, "package.json"), '{"private": true, "type": "module"}');
  run(user, "npm", "install", "--offline", "--no-audit", `./${tarball}`);

  writeFileSync(join(user, "game.ts"), interop(["typescript"]));
  writeFileSync(join(user, "stage.ts"), interop(["stage", "typescript"]));
  writeFileSync(join(user, "shop.ts"), interop(["shop", "typescript"]));
  const programs = ["usage.ts", "state.ts", "sessions.ts"];
  for (const name of [...programs, "recent.ts"]) copyFileSync(join(TYPES, name), join(user, name));
  const flags = ["--strict", "--module", "nodenext", "--target", "es2022"];
  run(user, join(PACKAGE, TSC), ...flags, ...programs, "recent.ts");
  assert.equal(run(user, process.execPath, "usage.js"), "closed 4014");

  const oldest = join(TYPES, TSC);
  assert.match(run(user, oldest, "--version"), /^Version 5\.0\./);
  run(user, oldest, ...flags, "--noEmit", ...programs);
});
