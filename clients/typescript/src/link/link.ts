/** The kind of link that carries a connection. */
export type Transport = "webtransport" | "websocket";

/** `Uint8Array<ArrayBuffer>`, spelt so that TypeScript before 5.7 can read it. */
export type UnsharedBytes = ReturnType<typeof Uint8Array.of>;

/** The sending half of a link. */
export interface Sender {
  /** Bytes that were sent and have not yet left. */
  readonly unsentBytes: number;
  send(message: Uint8Array): void;
  /** Returns `false`, having sent nothing, if the link has no datagrams or cannot take this one. */
  sendDatagram(message: Uint8Array): boolean;
}

/** One connection's carrier of whole messages. */
export interface Link extends Sender {
  readonly transport: Transport;
  /** Lets what was sent leave, then ends the link. */
  close(code: number): void;
}

/** What a link reports to. It makes no call before its constructor has returned. */
export interface LinkPeer {
  opened(): void;
  /** Asked before room is made for a message; a refusal has ended the connection. */
  admits(length: number): boolean;
  message(bytes: Uint8Array): void;
  datagram(bytes: Uint8Array): void;
  /** The link brought something that is not a message. */
  malformed(why: string): void;
  ended(code: number, reason: string): void;
}
