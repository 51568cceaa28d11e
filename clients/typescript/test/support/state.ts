// Typed state for the scripted server, spelt out from docs/wire-state.md.
import { type Options, Replica } from "../../src/index.js";
import * as s from "./script.js";

export const withStates = (...states: object[]) => ({ ...s.GAME, states });

/** `Health` has tag 0, `Look` 1 and `Mine` 2. */
export const WORLD = withStates(
  s.message("Health", s.field("points", s.u8)),
  s.message("Look", s.field("model", { ...s.u8, bits: 16 })),
  s.message("Mine"),
);

export type NetId = number | bigint;
/** A tag and its fields' bytes, or a tag and `"removed"`. */
export type Part = [tag: number, fields: number[] | "removed"];

export function varint(value: number | bigint): number[] {
  const [low, rest] = [Number(BigInt(value) & 127n), BigInt(value) >> 7n];
  return rest > 0 ? [low | 128, ...varint(rest)] : [low];
}

export const record = (entity: NetId, ...parts: Part[]) => [
  ...varint(entity),
  ...parts.flatMap(([tag, fields], index) => {
    const head = tag * 4 + Number(index < parts.length - 1);
    return fields === "removed" ? varint(head + 2) : [...varint(head), ...fields];
  }),
];
export const health = (entity: NetId, points: number) => record(entity, [0, [points]]);
export const despawned = (entity: NetId) => varint(BigInt(entity) * 2n + 1n);
export const outOfView = (entity: NetId) => varint(BigInt(entity) * 2n);

export const entered = (...records: number[][]) => s.block(6, records.flat());
export const changed = (...records: number[][]) => s.block(7, records.flat());
export const exited = (...exits: number[][]) => s.block(8, exits.flat());
export const COMPLETE = s.block(9, []);

/** A welcomed rig with a replica, whose log has typed state too. */
export async function watching(options: Options = {}, served: object = WORLD) {
  const parts = await s.joined(options, s.welcome({ catalog: served, maxFrame: 2 ** 24 - 1 }));
  const { client, log } = parts;
  client.onEntered((entity, states, tick) => log.push(["entered", tick, entity, { ...states }]));
  const { states = [] } = (options.catalog ?? served) as { states?: { name: string }[] };
  for (const { name } of states) {
    client.onChanged(name, (entity, state, tick) => log.push([name, tick, entity, state]));
    client.onRemoved(name, (entity, tick) => log.push([name, tick, entity, "removed"]));
  }
  client.onExited((entity, cause, tick) => log.push(["exited", tick, entity, cause]));
  client.onViewComplete((tick) => log.push(["complete", tick]));
  return { ...parts, replica: new Replica(client) };
}
