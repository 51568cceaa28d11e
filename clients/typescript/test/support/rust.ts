import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

export const REPOSITORY = fileURLToPath(new URL("../../../..", import.meta.url));

/** Runs the `interop` program: the one that SUBS_INTEROP names, or else through cargo. */
export function interop(args: string[], input = "") {
  const [program, ...before] = process.env.SUBS_INTEROP
    ? [process.env.SUBS_INTEROP]
    : "cargo run -q -p subs-tests --bin interop --".split(" ");
  const options = { cwd: REPOSITORY, input, encoding: "utf8", maxBuffer: 1 << 28 } as const;
  return execFileSync(program as string, [...before, ...args], options);
}
