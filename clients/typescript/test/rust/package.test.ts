import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { interop, REPOSITORY } from "../support/rust.js";

const PACKAGE = join(REPOSITORY, "clients/typescript");

function run(cwd: string, program: string, ...args: string[]) {
  const { status, stdout, stderr } = spawnSync(program, args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, `${program} ${args.join(" ")}\n${stdout}${stderr}`);
  return stdout.trim();
}

test("the tarball installs, type-checks against Rust's module, and runs", (context) => {
  const user = mkdtempSync(join(tmpdir(), "subs-client-"));
  context.after(() => rmSync(user, { recursive: true }));
  const tarball = run(PACKAGE, "npm", "pack", "--silent", "--pack-destination", user);
  writeFileSync(join(user, "package.json"), '{"private": true, "type": "module"}');
  run(user, "npm", "install", "--offline", "--no-audit", `./${tarball}`);

  writeFileSync(join(user, "game.ts"), interop(["typescript"]));
  copyFileSync(join(PACKAGE, "test/types/usage.ts"), join(user, "usage.ts"));
  const tsc = join(PACKAGE, "node_modules/.bin/tsc");
  run(user, tsc, "--strict", "--module", "nodenext", "--target", "es2022", "usage.ts");
  assert.equal(run(user, process.execPath, "usage.js"), "closed 4014");
});
