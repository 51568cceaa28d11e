import { Writer } from "../codec/writer.js";
import type { Sender } from "../link/link.js";
import { Kind } from "../wire/message.js";

/** Unreliable commands: for each tag, the one `LATEST_COMMAND` that may still have to be sent. */
export class LatestCommands {
  readonly #maxMessageBytes: number;
  readonly #maxUnsentBytes: number;
  readonly #waiting: Map<number, Uint8Array> = new Map();
  /** Those that have gone only as datagrams. */
  readonly #unsure: Map<number, Uint8Array> = new Map();
  #sequence: number = 0;

  constructor(maxMessageBytes: number, maxUnsentBytes: number) {
    this.#maxMessageBytes = maxMessageBytes;
    this.#maxUnsentBytes = maxUnsentBytes;
  }

  /** Replaces the older one of its tag, unless its message would be over the size limit. */
  put(tag: number, seen: number, command: Uint8Array): boolean {
    const writer = new Writer();
    writer.bits(Kind.LATEST_COMMAND, 8);
    writer.varint(this.#sequence + 1);
    writer.varint(seen);
    writer.bytes(command);
    if (writer.length > this.#maxMessageBytes) return false;
    this.#sequence++;
    this.#unsure.delete(tag);
    this.#waiting.set(tag, writer.finish());
    return true;
  }

  /** For when a newer one has gone another way. */
  forget(tag: number): void {
    this.#waiting.delete(tag);
    this.#unsure.delete(tag);
  }

  /** Sends those that wait, as far as the link takes them. */
  flush(link: Sender): void {
    for (const [tag, message] of this.#waiting) {
      if (link.sendDatagram(message)) this.#unsure.set(tag, message);
      else if (!this.#send(link, message)) continue;
      this.#waiting.delete(tag);
    }
  }

  /** Sends as messages those that may have been lost as datagrams. */
  repeat(link: Sender): void {
    for (const [tag, message] of this.#unsure) {
      if (this.#send(link, message)) this.#unsure.delete(tag);
    }
  }

  /** What went on one link never goes on the next. */
  forgetLink(): void {
    this.#unsure.clear();
  }

  #send(link: Sender, message: Uint8Array): boolean {
    const hasRoom = link.unsentBytes <= this.#maxUnsentBytes;
    if (hasRoom) link.send(message);
    return hasRoom;
  }
}
