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

export function emptyStats(): Stats {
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
  };
}
