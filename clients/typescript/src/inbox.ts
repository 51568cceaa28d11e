import type { Reader } from "./codec/reader.js";
import type { Schema } from "./schema.js";
import type { Totals } from "./stats.js";
import { type Delivery, readFrame } from "./wire/frame.js";
import { widenTick } from "./wire/message.js";
import { StateReader } from "./wire/state.js";

/** What holding a frame costs beside its bytes, so that tiny frames fill the inbox too. */
const FRAME_OVERHEAD_BYTES: number = 128;

interface Waiting {
  readonly body: Reader;
  readonly tick: number;
  readonly datagram: boolean;
  readonly bytes: number;
  next?: Waiting;
}

/** Frames that wait for the game. They stay encoded until their turn, which bounds their memory. */
export class Inbox {
  bytes: number = 0;
  newestTick: number;
  readonly #schema: Schema;
  readonly #stats: Totals;
  readonly #states: StateReader;
  readonly #snapshotTicks: Map<string, number> = new Map();
  #first: Waiting | undefined;
  #last: Waiting | undefined;
  /** What is left of the frame being handed over, last first. */
  #decoded: Delivery[] = [];

  constructor(schema: Schema, tick: number, stats: Totals, maxEntities: number) {
    this.#states = new StateReader(schema, maxEntities);
    this.#schema = schema;
    this.newestTick = tick;
    this.#stats = stats;
  }

  get isEmpty(): boolean {
    return !this.#first && this.#decoded.length === 0;
  }

  /** Takes what follows the kind of a `TICK` or `DATAGRAM`. */
  push(body: Reader, datagram: boolean): void {
    const tick = widenTick(this.newestTick, body.bits(32));
    if (tick < 0 || !Number.isSafeInteger(tick)) throw new Error(`${tick} is not a tick`);
    this.newestTick = Math.max(this.newestTick, tick);
    const waiting = { body, tick, datagram, bytes: body.remaining + FRAME_OVERHEAD_BYTES };
    if (this.#first && this.#last) this.#last.next = waiting;
    else this.#first = waiting;
    this.#last = waiting;
    this.bytes += waiting.bytes;
  }

  /** The next thing for the game, if any. Throws if its frame is malformed, or brings too many entities. */
  take(): Delivery | undefined {
    for (;;) {
      const delivery = this.#decoded.pop();
      if (delivery) {
        if (this.#admit(delivery)) return delivery;
        continue;
      }
      const frame = this.#first;
      if (!frame) return undefined;
      this.#first = frame.next;
      this.bytes -= frame.bytes;
      const { body, tick, datagram } = frame;
      this.#decoded = readFrame(body, tick, datagram, this.#schema, this.#states).reverse();
    }
  }

  clear(): void {
    this.#first = this.#last = undefined;
    this.#decoded = [];
    this.bytes = 0;
  }

  /** Counts a delivery, and says whether it is still worth having. */
  #admit(delivery: Delivery): boolean {
    if (delivery.kind === "event") this.#stats.events++;
    if (delivery.kind === "lost") this.#stats.lost += delivery.count;
    if (delivery.kind === "entered") this.#stats.entries++;
    if (delivery.kind === "changed") this.#stats.changes++;
    if (delivery.kind === "removed") this.#stats.removals++;
    if (delivery.kind === "exited") this.#stats.exits++;
    if (delivery.kind !== "snapshot") return true;
    if (delivery.tick < (this.#snapshotTicks.get(delivery.name) ?? 0)) {
      this.#stats.staleSnapshots++;
      return false;
    }
    this.#snapshotTicks.set(delivery.name, delivery.tick);
    this.#stats.snapshots++;
    return true;
  }
}
