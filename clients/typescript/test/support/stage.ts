// Clients of the Rust server in tests/src/samples/stage.rs, which runs the steps that they send.
import type { TestContext } from "node:test";
import { WebSocket } from "ws";
import { Client, type Options, Replica } from "../../src/index.js";
import { interop, serve } from "./rust.js";

export const catalog = JSON.parse(interop(["stage", "catalog"]));
const STATES: string[] = catalog.states.map(({ name }: { name: string }) => name);

export type Step = { kind: string; value: object };
export const step = (kind: string, value: object): Step => ({ kind, value });

/** A client that notes all that it is told, naming entities as scripts do. */
export class Viewer {
  readonly client: Client;
  readonly replica: Replica;
  readonly #names = new Map<number, unknown>();
  #told: unknown[][] = [];
  #done = 0;

  constructor(options: Options) {
    const client = new Client({ WebSocket, retries: 0, ...options });
    this.client = client;
    this.replica = new Replica(client);
    const note = (what: string, entity: number, ...rest: unknown[]) =>
      this.#told.push([what, this.#names.get(entity), ...rest]);
    client.onEntered((entity, states) => {
      this.#names.set(entity, states.Body?.who);
      note("entered", entity, { ...states });
    });
    for (const { name } of (options.catalog as typeof catalog)?.states ?? catalog.states) {
      client.onChanged(name, (entity, state) => note("changed", entity, name, state));
      client.onRemoved(name, (entity) => note("removed", entity, name));
    }
    client.onExited((entity, cause) => note("exited", entity, cause));
    client.onViewComplete(() => this.#told.push(["complete"]));
    client.on("Hit", ({ target }) => note("hit", Number(target), this.replica.has(Number(target))));
    client.on("Done", ({ script }) => {
      this.#done = Number(script);
    });
  }

  /** What it has been told since the last call. */
  told() {
    return this.#told.splice(0);
  }

  /** The net id of an entity that it holds. */
  netId(who: number) {
    return [...this.replica.entries("Body")].find(([, body]) => body.who === who)?.[0] ?? 0;
  }

  /** The replica's contents, by the entities' numbers in scripts. */
  holdings() {
    const statesOf = (entity: number) =>
      STATES.map((name) => [name, this.replica.get(name, entity)]).filter(([, state]) => state);
    const all = [...this.replica.entities()];
    return new Map(all.map((one) => [this.#names.get(one), Object.fromEntries(statesOf(one))]));
  }

  /** Resolves once it has had the whole frame that says that this script has run. */
  async reach(script: number) {
    while (this.#done < script) {
      await new Promise<void>((resolve) => {
        const stop = this.client.on("Done", () => {
          stop();
          resolve();
        });
      });
    }
  }
}

/** Starts a server, which ends with the test. */
export async function openStage(context: TestContext, maxStateBytes = 32_768) {
  const { websocket, stop } = await serve(context, ["stage", "serve", `${maxStateBytes}`]);
  const viewers = new Set<Viewer>();
  let scripts = 0;

  async function join(options: Options = { catalog }) {
    const viewer = new Viewer(options);
    await viewer.client.connect({ websocket });
    viewers.add(viewer);
    viewer.client.onClose(() => viewers.delete(viewer));
    return viewer;
  }

  /** Runs the steps in one tick, and waits until every viewer that is not paused has the result. */
  async function run(sender: Viewer, ...steps: Step[]) {
    const number = ++scripts;
    if (!sender.client.send("Script", { number, steps })) throw new Error("the script is unsent");
    await Promise.all([...viewers].map((viewer) => viewer.reach(number)));
  }

  /** Pauses a viewer, and gives the function that resumes it and waits until it has caught up. */
  function pause(viewer: Viewer) {
    viewers.delete(viewer);
    viewer.client.pause();
    return () => {
      viewers.add(viewer);
      viewer.client.resume();
      return run(viewer);
    };
  }
  return { join, run, pause, stop };
}
