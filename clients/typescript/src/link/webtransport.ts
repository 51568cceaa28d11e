import { CloseCode, messageOf } from "../wire/close.js";
import type { Link, LinkPeer, Transport, UnsharedBytes } from "./link.js";

const PREFIX_BYTES: number = 4;
/** How long a closing link waits for the server to end its side. */
const CLOSE_DEADLINE_MS: number = 2000;
/** Writes that the browser has not yet taken. More would only be stale by their turn. */
const MAX_UNSENT_DATAGRAMS: number = 64;

/** The digest of a certificate that the browser should trust without a certificate authority. */
export interface CertificateHash {
  readonly algorithm: "sha-256";
  readonly value: UnsharedBytes | ArrayBuffer;
}

/** The part of the standard `WebTransport` that the client uses. */
export interface WebTransportLike {
  readonly ready: Promise<unknown>;
  readonly closed: Promise<unknown>;
  readonly datagrams: { readonly readable: ReadableStream };
  createBidirectionalStream(): Promise<{ readable: ReadableStream; writable: WritableStream }>;
  close(): void;
}

/** What browsers have of `WebTransport.datagrams`. The standard has replaced `writable`. */
interface Datagrams {
  readonly readable?: ReadableStream;
  readonly writable?: WritableStream;
  readonly maxDatagramSize?: number;
  createWritable?(): WritableStream;
}

export type WebTransportConstructor = new (
  url: string,
  options: { serverCertificateHashes?: CertificateHash[] },
) => WebTransportLike;

export class WebTransportLink implements Link {
  readonly transport: Transport = "webtransport";
  unsentBytes: number = 0;
  readonly #session: WebTransportLike;
  readonly #peer: LinkPeer;
  #writer: WritableStreamDefaultWriter<Uint8Array> | undefined;
  #datagrams: Datagrams | undefined;
  #datagramWriter: WritableStreamDefaultWriter<Uint8Array> | undefined;
  #unsentDatagrams: number = 0;
  #reading: Promise<void>;

  constructor(session: WebTransportLike, peer: LinkPeer, needsDatagrams: boolean) {
    this.#session = session;
    this.#peer = peer;
    // The stream reports the end, after any KICK that it still holds.
    session.closed.catch(ignore);
    this.#reading = this.#readMessages(needsDatagrams).then(
      () => peer.ended(CloseCode.LINK_FAILED, "the WebTransport stream ended"),
      (error: unknown) => peer.ended(CloseCode.LINK_FAILED, messageOf(error)),
    );
  }

  send(message: Uint8Array): void {
    const framed = new Uint8Array(PREFIX_BYTES + message.length);
    new DataView(framed.buffer).setUint32(0, message.length, true);
    framed.set(message, PREFIX_BYTES);
    this.unsentBytes += framed.length;
    this.#writer?.write(framed).then(() => {
      this.unsentBytes -= framed.length;
    }, ignore);
  }

  sendDatagram(message: Uint8Array): boolean {
    const fits = message.length <= (this.#datagrams?.maxDatagramSize ?? 0);
    if (!this.#datagramWriter || !fits || this.#unsentDatagrams >= MAX_UNSENT_DATAGRAMS)
      return false;
    this.#unsentDatagrams++;
    this.#datagramWriter.write(message).then(
      () => this.#unsentDatagrams--,
      () => {
        this.#datagramWriter = undefined;
      },
    );
    return true;
  }

  close(): void {
    // Closing the session at once would discard the BYE.
    const finished = this.#writer?.close().then(() => this.#reading) ?? Promise.resolve();
    const end = (): void => {
      clearTimeout(deadline);
      this.#session.close();
    };
    const deadline = setTimeout(end, CLOSE_DEADLINE_MS);
    finished.then(end, end).catch(ignore);
  }

  async #readMessages(needsDatagrams: boolean): Promise<void> {
    await this.#session.ready;
    // Safari on iOS may lack them. The server cannot tell, and would send its snapshots there.
    this.#datagrams = this.#session.datagrams as Datagrams | undefined;
    const datagrams = this.#datagrams?.readable;
    if (needsDatagrams && !datagrams) throw new Error("this WebTransport has no datagrams");
    const stream = await this.#session.createBidirectionalStream();
    this.#writer = stream.writable.getWriter();
    const outgoing = this.#datagrams?.createWritable?.() ?? this.#datagrams?.writable;
    this.#datagramWriter = outgoing?.getWriter();
    this.#peer.opened();
    if (datagrams) readEach(datagrams, (bytes) => this.#peer.datagram(bytes)).catch(ignore);
    await readEach(stream.readable, splitter(this.#peer));
  }
}

function ignore(): void {}

async function readEach(stream: ReadableStream, take: (chunk: Uint8Array) => void): Promise<void> {
  const reader = stream.getReader();
  for (let read = await reader.read(); !read.done; read = await reader.read()) take(read.value);
}

/** Makes whole messages of a stream's chunks, however those are cut. */
function splitter(peer: LinkPeer): (chunk: Uint8Array) => void {
  const prefix = new Uint8Array(PREFIX_BYTES);
  let target = prefix;
  let filled = 0;
  let refused = false;
  return (chunk) => {
    let rest = chunk;
    while (!refused) {
      const piece = rest.subarray(0, target.length - filled);
      target.set(piece, filled);
      filled += piece.length;
      rest = rest.subarray(piece.length);
      if (filled < target.length) return;
      filled = 0;
      if (target === prefix) {
        const length = new DataView(prefix.buffer).getUint32(0, true);
        refused = !peer.admits(length);
        if (!refused) target = new Uint8Array(length);
      } else {
        peer.message(target);
        target = prefix;
      }
    }
  };
}
