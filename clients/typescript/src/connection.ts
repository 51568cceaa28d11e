import { type Catalog, CatalogError } from "./catalog/layout.js";
import { catalogFromJson } from "./catalog/parse.js";
import { Reader } from "./codec/reader.js";
import { Writer } from "./codec/writer.js";
import { Inbox } from "./inbox.js";
import type { Link, LinkPeer, Transport } from "./link/link.js";
import type { Limits } from "./options.js";
import { Schema } from "./schema.js";
import type { Totals } from "./stats.js";
import { type Close, CloseCode, messageOf } from "./wire/close.js";
import type { Delivery } from "./wire/frame.js";
import * as wire from "./wire/message.js";
import { TooManyEntities } from "./wire/state.js";

/** Silence is counted in timer turns, so that one late turn after a sleep closes nothing. */
const SILENT_TURNS: number = 4;
const UNANSWERED: string =
  "before any answer: it may be no subs server, or speak another major version";

/** What the server said as it admitted the client. */
export interface Welcome {
  readonly transport: Transport;
  readonly session: bigint;
  readonly tick: number;
  /** Ticks a second. */
  readonly tickRate: number;
}

/** The client, as its connection sees it. */
export interface Owner {
  readonly limits: Limits;
  readonly catalog: Catalog | undefined;
  readonly stats: Totals;
  isPaused(): boolean;
  welcomed(welcome: Welcome): void;
  deliver(delivery: Delivery): void;
  /** Called once, after the last delivery. */
  closed(close: Close): void;
}

export interface Dial {
  open(peer: LinkPeer): Link;
  readonly token: string | Uint8Array;
  /** How long the link may take to open. */
  readonly openMs: number;
}

interface Session {
  readonly schema: Schema;
  readonly inbox: Inbox;
  readonly maxClientMessage: number;
  readonly maxFrame: number;
}

/** The protocol over one link, from `HELLO` to the close. */
export class Connection implements LinkPeer {
  roundTripMs: number | undefined;
  readonly #owner: Owner;
  readonly #dial: Dial;
  readonly #link: Link;
  readonly #startedAt: number = performance.now();
  #timer: ReturnType<typeof setTimeout>;
  #linkOpen: boolean = false;
  /** Whether the server has sent anything. Until it has, nothing may follow the `HELLO`. */
  #answered: boolean = false;
  #session: Session | undefined;
  #close: Close | undefined;
  #closeReported: boolean = false;
  #delivering: boolean = false;
  #frames: number = 0;
  #acknowledged: number = 0;
  #isAckWanted: boolean = false;
  #silentTurns: number = 0;
  #pings: number = 0;
  #pingSentAt: number | undefined;
  #commands: Writer | undefined;

  constructor(owner: Owner, dial: Dial) {
    this.#owner = owner;
    this.#dial = dial;
    this.#link = dial.open(this);
    this.#timer = this.#handshakeTimer(dial.openMs);
  }

  get isOpen(): boolean {
    return this.#session !== undefined && !this.#close;
  }

  get inbox(): Inbox | undefined {
    return this.#session?.inbox;
  }

  /** Adds a command to the message that leaves when the running task ends. */
  command(name: string, fields: unknown): boolean {
    if (!this.#session || this.#close) return false;
    const { schema, maxClientMessage } = this.#session;
    const command = schema.writeCommand(name, fields);
    if (1 + command.length > maxClientMessage) {
      throw new RangeError(
        `command \`${name}\`: ${1 + command.length} bytes is over the server's limit of ${maxClientMessage}`,
      );
    }
    if (this.#link.unsentBytes > this.#owner.limits.maxOutboxBytes) return false;
    if ((this.#commands?.length ?? 0) + command.length > maxClientMessage) this.#flushCommands();
    if (!this.#commands) {
      this.#commands = new Writer();
      this.#commands.bits(wire.Kind.COMMANDS, 8);
      queueMicrotask(() => this.#flushCommands());
    }
    this.#commands.bytes(command);
    this.#owner.stats.commands++;
    return true;
  }

  /** Hands the game what waits, then acknowledges if it was asked to and has room. */
  pump(): void {
    if (this.#delivering) return;
    this.#delivering = true;
    try {
      while (!this.#owner.isPaused()) {
        const delivery = this.inbox?.take();
        if (!delivery) break;
        this.#owner.deliver(delivery);
      }
    } catch (error) {
      const tooMany = error instanceof TooManyEntities;
      this.leave(
        tooMany ? CloseCode.TOO_MANY_ENTITIES : CloseCode.PROTOCOL_ERROR,
        messageOf(error),
      );
    } finally {
      this.#delivering = false;
    }
    if (this.#close) {
      if (this.inbox?.isEmpty ?? true) this.#reportClose(this.#close);
    } else if (this.#isAckWanted && !this.#inboxIsFull()) {
      this.#isAckWanted = false;
      this.#acknowledged = this.#frames;
      this.#send(wire.numbered(wire.Kind.ACK, this.#frames));
    }
  }

  /** Ends the connection from this side, now, and discards what waits. */
  leave(code: number, reason: string): void {
    this.inbox?.clear();
    this.#end({ code, reason, by: "client" });
    this.#reportClose({ code, reason, by: "client" });
  }

  opened(): void {
    if (this.#close) return;
    this.#linkOpen = true;
    clearTimeout(this.#timer);
    const spentMs = performance.now() - this.#startedAt;
    this.#timer = this.#handshakeTimer(Math.max(0, this.#owner.limits.handshakeMs - spentMs));
    this.#send(wire.hello(this.#dial.token));
  }

  admits(length: number): boolean {
    this.#answered = true;
    const limit = Math.min(this.#session?.maxFrame ?? Infinity, wire.MAX_MESSAGE_BYTES);
    if (length > Math.max(limit, wire.MAX_KICK_BYTES)) {
      const reason = `a message of ${length} bytes is over the limit of ${limit}`;
      this.#end({ code: CloseCode.MESSAGE_TOO_LARGE, reason, by: "client" });
    }
    return !this.#close;
  }

  message(bytes: Uint8Array): void {
    // Not for datagrams, which can go on arriving beside a stream that has stopped.
    this.#silentTurns = 0;
    this.#receive(bytes, (kind, body) => this.#onMessage(kind, body));
  }

  datagram(bytes: Uint8Array): void {
    if (bytes[0] !== wire.Kind.DATAGRAM || !this.admits(bytes.length)) return;
    this.#receive(bytes, (_, body) => this.#onDatagram(body));
  }

  malformed(reason: string): void {
    this.#answered = true;
    this.#end({ code: CloseCode.PROTOCOL_ERROR, reason, by: "client" });
  }

  ended(code: number, reason: string): void {
    const by = code === CloseCode.LINK_FAILED ? "link" : "server";
    const unanswered = by === "link" && this.#linkOpen && !this.#answered;
    this.#end({ code, reason: unanswered ? `${reason}, ${UNANSWERED}` : reason, by });
  }

  #receive(bytes: Uint8Array, handle: (kind: number, body: Reader) => void): void {
    if (this.#close) return;
    this.#owner.stats.bytesReceived += bytes.length;
    try {
      const body = new Reader(bytes);
      handle(body.bits(8), body);
    } catch (error) {
      this.malformed(`message of kind ${bytes[0] ?? "none"}: ${messageOf(error)}`);
    }
    this.pump();
  }

  #onMessage(kind: number, body: Reader): void {
    if (kind < wire.Kind.HELLO || kind > wire.Kind.ACK_REQUEST) return;
    const session = this.#session;
    if (kind === wire.Kind.KICK) this.#end({ ...wire.readKick(body), by: "server" });
    else if (kind === wire.Kind.WELCOME && !session) this.#onWelcome(body);
    else if (kind === wire.Kind.TICK && session) this.#onFrame(session.inbox, body, true);
    else if (kind === wire.Kind.QUIET_TICK && session) this.#onFrame(session.inbox, body, false);
    else if (kind === wire.Kind.ACK_REQUEST && session) this.#onAckRequest();
    else if (kind === wire.Kind.DATAGRAM) this.#onDatagram(body);
    else if (kind === wire.Kind.PING && session) this.#onPing(body.bits(32));
    else if (kind === wire.Kind.PONG && session) this.#onPong(body.bits(32));
    else throw new Error("out of turn");
  }

  #onWelcome(body: Reader): void {
    const major = body.bits(8);
    if (major !== wire.MAJOR_VERSION) {
      const reason = `the server speaks version ${major}, the client ${wire.MAJOR_VERSION}`;
      this.leave(CloseCode.VERSION_MISMATCH, reason);
      return;
    }
    const { session, tick, tickRate, catalog, hasStateBlock, ...sizes } = wire.readWelcome(body);
    const served = catalogFromJson(catalog);
    try {
      const schema = new Schema(served, this.#owner.catalog ?? served);
      if (hasStateBlock && schema.hasStates) throw new Error("WELCOME has a block of a frame");
      const inbox = new Inbox(schema, tick, this.#owner.stats, this.#owner.limits.maxEntities);
      this.#session = { schema, inbox, ...sizes };
    } catch (error) {
      if (!(error instanceof CatalogError)) throw error;
      this.leave(CloseCode.SCHEMA_MISMATCH, error.message);
      return;
    }
    clearTimeout(this.#timer);
    this.#watchForSilence();
    this.#owner.welcomed({ transport: this.#link.transport, session, tick, tickRate });
  }

  #onAckRequest(): void {
    this.#isAckWanted = this.#acknowledged !== this.#frames;
  }

  #onFrame(inbox: Inbox, body: Reader, wantsAck: boolean): void {
    inbox.push(body, false);
    this.#isAckWanted ||= wantsAck;
    this.#frames = (this.#frames + 1) >>> 0;
    this.#owner.stats.frames++;
    const { closeInboxBytes } = this.#owner.limits;
    if (this.#owner.isPaused() && inbox.bytes > closeInboxBytes) {
      const reason = `more than ${closeInboxBytes} bytes wait in the inbox`;
      this.#end({ code: CloseCode.BACKLOG_OVERFLOW, reason, by: "client" });
    }
  }

  #onDatagram(body: Reader): void {
    this.#owner.stats.datagrams++;
    if (this.inbox && !this.#inboxIsFull()) this.inbox.push(body, true);
    else this.#owner.stats.datagramsDropped++;
  }

  #onPing(value: number): void {
    this.#send(wire.numbered(wire.Kind.PONG, value));
    if (this.#pingSentAt !== undefined) return;
    this.#pings = (this.#pings + 1) >>> 0;
    this.#pingSentAt = performance.now();
    this.#send(wire.numbered(wire.Kind.PING, this.#pings));
  }

  #onPong(value: number): void {
    if (this.#pingSentAt === undefined || value !== this.#pings) return;
    this.roundTripMs = performance.now() - this.#pingSentAt;
    this.#pingSentAt = undefined;
  }

  #inboxIsFull(): boolean {
    return (this.inbox?.bytes ?? 0) > this.#owner.limits.maxInboxBytes;
  }

  #handshakeTimer(ms: number): ReturnType<typeof setTimeout> {
    const reason = `no welcome came over ${this.#link.transport} in time`;
    return setTimeout(() => this.leave(CloseCode.HANDSHAKE_TIMEOUT, reason), ms);
  }

  #watchForSilence(): void {
    const { silenceMs } = this.#owner.limits;
    this.#timer = setTimeout(() => {
      if (++this.#silentTurns <= SILENT_TURNS) return this.#watchForSilence();
      const reason = `no message came from the server for ${silenceMs} ms`;
      this.#end({ code: CloseCode.SILENT, reason, by: "client" });
    }, silenceMs / SILENT_TURNS);
  }

  #flushCommands(): void {
    if (this.#commands) this.#send(this.#commands.finish());
    this.#commands = undefined;
  }

  #send(message: Uint8Array): void {
    if (this.#close || !this.#linkOpen) return;
    this.#owner.stats.bytesSent += message.length;
    this.#link.send(message);
  }

  /** Ends the link. The game hears of it after what already waits in the inbox. */
  #end(close: Close): void {
    if (this.#close) return;
    if (close.by === "client" && this.#answered) {
      this.#flushCommands();
      this.#send(wire.bye(close.code, close.reason));
    }
    this.#close = close;
    clearTimeout(this.#timer);
    this.#link.close(close.code);
    if (this.inbox?.isEmpty ?? true) this.#reportClose(close);
  }

  #reportClose(close: Close): void {
    if (this.#closeReported) return;
    this.#closeReported = true;
    this.#owner.closed(close);
  }
}
