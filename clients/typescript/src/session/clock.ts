/** How far the estimate is let down at each `PONG`, so that it follows a server that is late. */
const SINK_TICKS: number = 0.5;

/** Estimates the server's tick, as docs/wire-sessions.md says. Times are the caller's, in ms. */
export class Clock {
  /** The latest round trip on this link. */
  roundTripMs: number | undefined;
  readonly #ticksPerMs: number;
  /** The tick that would arrive at time 0. */
  #offset: number = -Infinity;
  #bestSincePong: number = -Infinity;
  #shortestTripMs: number = 0;
  #estimate: number = 0;

  constructor(tickRate: number) {
    this.#ticksPerMs = tickRate / 1000;
  }

  estimate(now: number): number {
    const estimate = this.#offset + (now + this.#shortestTripMs / 2) * this.#ticksPerMs;
    this.#estimate = Math.max(this.#estimate, estimate);
    return this.#estimate;
  }

  /** Takes word that the server has finished `tick`. */
  sample(tick: number, now: number): void {
    const sample = tick - now * this.#ticksPerMs;
    this.#offset = Math.max(this.#offset, sample);
    this.#bestSincePong = Math.max(this.#bestSincePong, sample);
  }

  /** Takes the answer to a `PING`. A server of version 1.0 does not say what it is `building`. */
  pong(sentAt: number, now: number, building: number | undefined): void {
    const shortest = this.roundTripMs === undefined ? Infinity : this.#shortestTripMs;
    this.roundTripMs = now - sentAt;
    this.#shortestTripMs = Math.min(shortest, this.roundTripMs);
    if (building !== undefined) {
      this.sample(building - 1, now);
      const highest = building - (sentAt + this.#shortestTripMs) * this.#ticksPerMs;
      this.#offset = Math.max(this.#bestSincePong, Math.min(this.#offset - SINK_TICKS, highest));
    } else if (this.#bestSincePong > -Infinity) {
      this.#offset = this.#bestSincePong;
    }
    this.#bestSincePong = -Infinity;
  }

  /** The last link's shortest round trip serves until the next link has one. */
  forgetLink(): void {
    this.roundTripMs = undefined;
  }
}
