import type { Team } from "./teams.js";

export interface State {
  readonly health: number;
  readonly kills: number;
  readonly scores: Record<Team, number>;
  /** The bytes a second that hearing every event would take. */
  readonly everything: number;
}

/** Reads the block that `state.rs` writes. */
export function readState(bytes: Uint8Array): State {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const number = (index: number): number => view.getUint32(4 * index, true);
  return {
    health: number(0),
    kills: number(1),
    scores: { Ember: number(2), Tide: number(3), Moss: number(4) },
    everything: number(5),
  };
}
