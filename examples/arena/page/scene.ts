import type { Client } from "subs-client";
import type { Commands, Events } from "./game.js";
import type { Team } from "./teams.js";

export type Point = [x: number, y: number];

/** A fighter that has missed this many snapshots has left the view. */
const FORGET_TICKS: number = 6;
/** A hidden tab draws nothing, so nothing would end its effects. */
const MAX_EFFECTS: number = 300;
const SMOOTHING_MS: number = 55;

export interface Fighter {
  latest: Events["Moved"];
  tick: number;
  /** Where it is drawn, which eases towards `latest`. */
  at: Point;
  aim: number;
}

type Show =
  | { readonly kind: "grenade"; readonly from: Point; readonly team: Team }
  | { readonly kind: "blast" | "wreck"; readonly team: Team }
  | { readonly kind: "number"; readonly damage: number; readonly mine: boolean };

export type Effect = Show & { readonly at: Point; readonly born: number; readonly lifeMs: number };

/** All that this client knows of the world, which is only what it has heard. */
export class Scene {
  readonly fighters: Map<number, Fighter> = new Map();
  effects: Effect[] = [];
  /** Our fighter and the world's sizes, once we have spawned. */
  me: Events["Spawned"] | undefined;
  camera: Point = [0, 0];
  #tick: number = 0;
  #tickMs: number = 0;
  #advancedAt: number = 0;

  constructor(client: Client<Events, Commands>) {
    client.onOpen(({ tickRate }) => {
      this.fighters.clear();
      this.me = undefined;
      this.#tick = 0;
      this.#tickMs = 1000 / tickRate;
    });
    client.on("Spawned", (spawned) => {
      this.me = spawned;
      this.camera = spawned.at;
    });
    client.on("Moved", (latest, tick) => {
      const { at, aim } = this.fighters.get(latest.fighter) ?? latest;
      this.fighters.set(latest.fighter, { latest, tick, at, aim });
      this.#reach(tick);
    });
    client.onState((_, tick) => this.#reach(tick));

    const show = (what: Show, at: Point, lifeMs: number, tick: number): void => {
      // An event keeps its own tick, so one that comes late starts part-way through.
      const born = performance.now() - ((client.tick ?? tick) - tick) * this.#tickMs;
      if (this.effects.push({ ...what, at, born, lifeMs }) > MAX_EFFECTS) this.effects.shift();
    };
    client.on("Fired", ({ from, to, team, flight_ticks }, tick) => {
      show({ kind: "grenade", from, team }, to, flight_ticks * this.#tickMs, tick);
    });
    client.on("Exploded", ({ at, team }, tick) => show({ kind: "blast", team }, at, 750, tick));
    client.on("Hit", ({ target, damage }, tick) => {
      const at = this.fighters.get(target)?.at;
      if (at) show({ kind: "number", damage, mine: target === this.me?.fighter }, at, 900, tick);
    });
    client.on("Killed", ({ victim, victim_id }, tick) => {
      const at = this.fighters.get(victim_id)?.at;
      if (at) show({ kind: "wreck", team: victim.team }, at, 1200, tick);
      this.fighters.delete(victim_id);
    });
  }

  advance(now: number): void {
    const ease = 1 - Math.exp((this.#advancedAt - now) / SMOOTHING_MS);
    this.#advancedAt = now;
    for (const fighter of this.fighters.values()) {
      const turn = fighter.latest.aim - fighter.aim;
      fighter.at = between(fighter.at, fighter.latest.at, ease);
      fighter.aim += Math.atan2(Math.sin(turn), Math.cos(turn)) * ease;
    }
    this.camera = this.fighters.get(this.me?.fighter ?? 0)?.at ?? this.camera;
    this.effects = this.effects.filter(({ born, lifeMs }) => now < born + lifeMs);
  }

  #reach(tick: number): void {
    if (tick <= this.#tick) return;
    // Measured against the tick before, as this one's snapshots are still arriving.
    for (const [id, fighter] of this.fighters) {
      if (this.#tick - fighter.tick >= FORGET_TICKS) this.fighters.delete(id);
    }
    this.#tick = tick;
  }
}

export function between(from: Point, to: Point, share: number): Point {
  return [from[0] + (to[0] - from[0]) * share, from[1] + (to[1] - from[1]) * share];
}
