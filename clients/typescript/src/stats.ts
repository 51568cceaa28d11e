/** Running totals, over all of a client's connections. Bytes leave out the link's own framing. */
export interface Stats {
  bytesReceived: number;
  bytesSent: number;
  /** Frames that came on the reliable stream. */
  frames: number;
  datagrams: number;
  /** Events handed to the game, snapshots apart. */
  events: number;
  /** Unreliable events handed to the game. */
  snapshots: number;
  /** Snapshots dropped because a newer one of their type came first. */
  staleSnapshots: number;
  /** Datagrams dropped because the inbox was full, or they came before the welcome. */
  datagramsDropped: number;
  /** Events that the server reported as lost. */
  lost: number;
  commands: number;
}

/** Running totals of the typed state that was handed to the game. */
export interface StateStats {
  entries: number;
  changes: number;
  removals: number;
  /** Exits that the server sent, so not those at the end of a session. */
  exits: number;
}

/** Running totals of what the server did with commands. */
export interface CommandStats {
  /** Commands that it dropped for their rate. It says so about once a second. */
  commandsDropped: number;
}

export type Totals = Stats & StateStats & CommandStats;

export function emptyStats(): Totals {
  return {
    bytesReceived: 0,
    bytesSent: 0,
    frames: 0,
    datagrams: 0,
    events: 0,
    snapshots: 0,
    staleSnapshots: 0,
    datagramsDropped: 0,
    lost: 0,
    commands: 0,
    commandsDropped: 0,
    entries: 0,
    changes: 0,
    removals: 0,
    exits: 0,
  };
}
