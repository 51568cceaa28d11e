import { execFileSync, spawn } from "node:child_process";
import { fileURLToPath } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../../../..", import.meta.url));

/** The `interop` program: the one that SUBS_INTEROP names, or else through cargo. */
const [PROGRAM = "", ...BEFORE] = process.env.SUBS_INTEROP
  ? [process.env.SUBS_INTEROP]
  : "cargo run -q --all-features -p subs-tests --bin interop --".split(" ");

/** Runs `interop` to its end, and gives what it printed. */
export function interop(args: string[], input = "") {
  const options = { cwd: REPOSITORY, input, encoding: "utf8", maxBuffer: 1 << 28 } as const;
  return execFileSync(PROGRAM, [...BEFORE, ...args], options);
}

/** Starts `interop`, with pipes to its input and output. */
export function startInterop(args: string[]) {
  return spawn(PROGRAM, [...BEFORE, ...args], {
    cwd: REPOSITORY,
    stdio: ["pipe", "pipe", "inherit"],
  });
}
