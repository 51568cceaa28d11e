import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { REPOSITORY } from "./rust.js";

/** The arena's program: the one that SUBS_ARENA names, or else a debug build. */
export function arenaProgram(): string {
  if (process.env.SUBS_ARENA) return process.env.SUBS_ARENA;
  const build = "build --all-features --example arena --message-format=json-render-diagnostics";
  const messages = execFileSync("cargo", build.split(" "), { cwd: REPOSITORY, maxBuffer: 1 << 26 });
  const artifacts = String(messages).trimEnd().split("\n");
  return artifacts.map((line) => JSON.parse(line)).findLast((made) => made.executable).executable;
}

export async function startArena(program: string, ...args: string[]) {
  const server = spawn(program, ["--port", "0", ...args], { stdio: ["ignore", "pipe", "inherit"] });
  const kill = () => server.kill();
  process.on("exit", kill);
  const exited = once(server, "exit").then(() => void process.off("exit", kill));
  for await (const line of createInterface(server.stdout)) {
    const stop = () => {
      server.kill("SIGINT");
      return exited;
    };
    return { url: new URL(line.slice(line.indexOf("http"))), stop };
  }
  throw new Error("the arena ended before it printed its URL");
}

/** Starts the browser that CHROMIUM names, or else the one on the PATH. */
export function startChromium() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const folders = (process.env.PATH ?? "").split(delimiter);
  const executablePath =
    process.env.CHROMIUM ??
    names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
  if (!executablePath) throw new Error("put chromium on the PATH, or name it in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}
