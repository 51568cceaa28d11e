import { varintBytes, Writer } from "../codec/writer.js";
import type { Sender } from "../link/link.js";
import { Kind } from "../wire/message.js";

/** The server is sure to acknowledge only after 4 KiB, so less than this could wait for long. */
const MIN_KEPT_BYTES: number = 8 << 10;

/** Packs commands into messages and, if the session can reattach, keeps those until they arrive. */
export class Outbox {
  readonly #maxMessageBytes: number;
  readonly #maxUnsentBytes: number;
  readonly #keepsSent: boolean;
  /** The message that still takes commands. */
  #filling: { readonly seen: number; readonly writer: Writer } | undefined;
  /** Full messages that no link has had. */
  #unsent: Uint8Array[] = [];
  #unacknowledged: Uint8Array[] = [];
  /** Of both lists. */
  #bytes: number = 0;
  #sentCount: number = 0;
  #acknowledgedCount: number = 0;

  constructor(maxMessageBytes: number, maxUnsentBytes: number, keepsSent: boolean) {
    this.#maxMessageBytes = maxMessageBytes;
    this.#maxUnsentBytes = maxUnsentBytes;
    this.#keepsSent = keepsSent;
  }

  get hasFullMessage(): boolean {
    return this.#unsent.length > 0;
  }

  /** Takes a command, unless too much waits. */
  put(seen: number, command: Uint8Array, link: Sender | undefined): boolean {
    if (link && link.unsentBytes > this.#maxUnsentBytes) return false;
    const kept = this.#bytes + (this.#filling?.writer.length ?? 0);
    if (this.#keepsSent && kept > Math.max(this.#maxUnsentBytes, MIN_KEPT_BYTES)) return false;
    const fits = 1 + varintBytes(seen) + command.length <= this.#maxMessageBytes;
    this.#writerFor(fits ? seen : 0, command.length).bytes(command);
    return true;
  }

  /** Sends the full messages, and leaves the last to fill. */
  sendFull(link: Sender): void {
    for (const message of this.#unsent.splice(0)) {
      this.#sentCount = (this.#sentCount + 1) >>> 0;
      if (this.#keepsSent) this.#unacknowledged.push(message);
      else this.#bytes -= message.length;
      link.send(message);
    }
  }

  flush(link: Sender): void {
    this.#finishMessage();
    this.sendFull(link);
  }

  /** Sends again what an earlier link may have lost. */
  replay(link: Sender): void {
    for (const message of this.#unacknowledged) link.send(message);
  }

  /** Takes the server's count of messages. Throws if it cannot be right. */
  acknowledge(count: number): void {
    const news = (count - this.#acknowledgedCount) >>> 0;
    if (news > (this.#sentCount - this.#acknowledgedCount) >>> 0) {
      const [least, most] = [this.#acknowledgedCount, this.#sentCount];
      throw new Error(`it counts ${count} command messages, not ${least} to ${most}`);
    }
    this.#acknowledgedCount = count;
    for (const { length } of this.#unacknowledged.splice(0, news)) this.#bytes -= length;
  }

  #writerFor(seen: number, length: number): Writer {
    const filling = this.#filling;
    if (filling?.seen === seen && filling.writer.length + length <= this.#maxMessageBytes) {
      return filling.writer;
    }
    this.#finishMessage();
    const writer = new Writer();
    writer.bits(seen > 0 ? Kind.TIMED_COMMANDS : Kind.COMMANDS, 8);
    if (seen > 0) writer.varint(seen);
    this.#filling = { seen, writer };
    return writer;
  }

  #finishMessage(): void {
    if (!this.#filling) return;
    this.#unsent.push(this.#filling.writer.finish());
    this.#bytes += this.#filling.writer.length;
    this.#filling = undefined;
  }
}
