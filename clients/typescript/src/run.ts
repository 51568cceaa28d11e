import { Connection, type Dial, type Owner, type Welcome } from "./connection.js";
import { dialsFor } from "./dial.js";
import type { Transport } from "./link/link.js";
import type { Options, Target } from "./options.js";
import type { Notice } from "./session/inbox.js";
import type { Session, Shared } from "./session/session.js";
import {
  type Close,
  CloseCode,
  ConnectError,
  detaches,
  messageOf,
  sparesSession,
  worthReconnecting,
} from "./wire/close.js";
import type { Delivery } from "./wire/frame.js";
import { TooManyEntities } from "./wire/state.js";

/** A session or a link that lasted this long starts its back-off afresh. */
const STEADY_MS: number = 10_000;
/** Waits to reattach stay below this share of the window, so that little of it goes unused. */
const LONGEST_WAIT_SHARE: number = 1 / 8;

/** The end of a session or of an attempt at one, and what the client does next. */
export interface Closed extends Close {
  /** The wait before the next attempt, or `undefined` if there will be none. */
  readonly retryInMs: number | undefined;
}

/** The client, as a run sees it. */
export interface Host extends Shared {
  readonly options: Options;
  /** The transport to try first, which one run passes on to the next. */
  preferred: Transport;
  isPaused(): boolean;
  welcomed(welcome: Welcome): void;
  deliver(delivery: Delivery | Notice): void;
  closed(closed: Closed, tick: number): void;
}

/** The promise of `connect`. */
interface Outcome {
  resolve(welcome: Welcome): void;
  reject(error: unknown): void;
}

/** The time from `connect` until the client gives up or is closed: its sessions, and their links. */
export class Run {
  readonly #host: Host;
  readonly #target: Target | (() => Target | Promise<Target>);
  readonly #outcome: Outcome;
  /** It stays after its end, until the game has had all that it brought. */
  #session: Session | undefined;
  #connection: Connection | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Rises to disown an attempt that still waits for its target. */
  #attempts: number = 0;
  #attemptedAt: number = 0;
  #welcomedAt: number = 0;
  #detachedAt: number = 0;
  /** Attempts in a row at a new session, and to reattach. */
  #retries: number = 0;
  #returns: number = 0;
  #waitsForRoom: boolean = false;
  #delivering: boolean = false;
  #isOver: boolean = false;

  constructor(host: Host, target: Target | (() => Target | Promise<Target>), outcome: Outcome) {
    this.#host = host;
    this.#target = target;
    this.#outcome = outcome;
  }

  get session(): Session | undefined {
    return this.#session;
  }

  start(): void {
    void this.#attempt();
  }

  close(close: Close): void {
    this.#isOver = true;
    this.#leave(close);
  }

  /** Hands the game what waits, then does what was waiting for that. */
  pump(): void {
    const session = this.#session;
    if (!session || this.#delivering) return;
    this.#delivering = true;
    try {
      while (!this.#host.isPaused()) {
        const delivery = session.inbox.take();
        if (!delivery) break;
        this.#host.deliver(delivery);
      }
    } catch (error) {
      const tooMany = error instanceof TooManyEntities;
      const code = tooMany ? CloseCode.TOO_MANY_ENTITIES : CloseCode.PROTOCOL_ERROR;
      this.#leave({ code, reason: messageOf(error), by: "client" });
    } finally {
      this.#delivering = false;
    }
    if (session !== this.#session) return;
    if (session.close && session.inbox.isEmpty) this.#closed(session.close);
    else if (this.#waitsForRoom) void this.#attempt();
    else session.acknowledge();
  }

  async #attempt(): Promise<void> {
    // A `REATTACH` acknowledges every frame, so it waits for room as an `ACK` does.
    this.#waitsForRoom = this.#session?.inbox.isFull ?? false;
    if (this.#waitsForRoom) return;
    const attempt = ++this.#attempts;
    this.#attemptedAt = performance.now();
    let target: Target;
    try {
      target = await (typeof this.#target === "function" ? this.#target() : this.#target);
    } catch (error) {
      if (attempt === this.#attempts) this.#failed(linkFailure(error));
      return;
    }
    if (attempt !== this.#attempts) return;
    const { options, limits, preferred } = this.#host;
    try {
      this.#dial(...dialsFor(target, options, limits, preferred));
    } catch (error) {
      this.#abandon(error);
    }
  }

  #dial(dial: Dial, fallback?: Dial): void {
    let attached: { readonly at: number; readonly transport: Transport } | undefined;
    const owner: Owner = {
      isPaused: () => this.#host.isPaused(),
      welcomed: (session, welcome) => {
        attached = { at: performance.now(), transport: welcome.transport };
        this.#session = session;
        this.#welcomedAt = attached.at;
        this.#returns = 0;
        this.#outcome.resolve(welcome);
        this.#host.welcomed(welcome);
      },
      reattached: (transport) => {
        attached = { at: performance.now(), transport };
      },
      received: () => this.pump(),
      outlives: ({ code }) => {
        if (!this.#session?.claim) return false;
        return attached ? detaches(code) && this.#shouldReconnect(code) : sparesSession(code);
      },
      ended: (close, isOutlived) => {
        this.#connection = undefined;
        if (attached) this.#lost(attached.transport, attached.at, close, isOutlived);
        else if (fallback && isUnreachable(close)) this.#dial(fallback);
        else if (isOutlived) this.#failed(close);
        else this.#end(close);
      },
    };
    try {
      this.#connection = new Connection(this.#host, owner, dial, this.#session);
    } catch (error) {
      if (fallback) this.#dial(fallback);
      else this.#abandon(error);
    }
  }

  /** The link that carried the session has ended. */
  #lost(transport: Transport, attachedAt: number, close: Close, isOutlived: boolean): void {
    // Safari's stream stops after 16 MiB, and would again. That looks like any other dead link.
    const died = close.by === "link" || (close.by === "client" && close.code === CloseCode.SILENT);
    if (transport === "webtransport" && died) this.#host.preferred = "websocket";
    if (!isOutlived) this.#end(close);
    else {
      this.#detachedAt = performance.now();
      if (this.#detachedAt - attachedAt >= STEADY_MS) this.#returns = 0;
      this.#session?.detach(close);
      this.#returnLater();
      this.pump();
    }
  }

  /** An attempt has failed for a cause that may pass. */
  #failed(close: Close): void {
    if (!this.#session) this.#end(close);
    else if (this.#attemptedAt - this.#detachedAt <= this.#session.windowMs) this.#returnLater();
    else {
      const reason = `could not reattach within ${this.#session.windowMs} ms: ${close.reason}`;
      this.#end({ code: CloseCode.SESSION_EXPIRED, reason, by: "client" });
    }
  }

  #returnLater(): void {
    const share = (this.#session?.windowMs ?? 0) * LONGEST_WAIT_SHARE;
    this.#attemptLater(this.#returns++, Math.max(share, this.#host.limits.retryMs));
  }

  /** Gives the wait. Its jitter keeps a crowd from coming back all at once. */
  #attemptLater(earlier: number, longestMs: number = Infinity): number {
    const { retryMs, maxRetryMs } = this.#host.limits;
    const longest = Math.min(retryMs * 2 ** Math.min(earlier, 31), maxRetryMs, longestMs);
    const waitMs = (longest * (1 + Math.random())) / 2;
    this.#timer = setTimeout(() => this.#attempt(), waitMs);
    return waitMs;
  }

  /** Gives up on a target that no retry can mend, such as a malformed URL. */
  #abandon(error: unknown): void {
    this.#isOver = true;
    this.#outcome.reject(error);
    this.#end(linkFailure(error));
  }

  /** Ends the session from this side, now, and discards what waits. */
  #leave(close: Close): void {
    this.#session?.inbox.clear();
    this.#connection?.leave(close);
    this.#connection = undefined;
    this.#end(close);
  }

  /** Ends the session or the attempt at one. The game hears of it after what waits in the inbox. */
  #end(close: Close): void {
    clearTimeout(this.#timer);
    this.#attempts++;
    this.#waitsForRoom = false;
    this.#session?.end(close);
    if (this.#session?.inbox.isEmpty ?? true) this.#closed(close);
  }

  #closed(close: Close): void {
    const session = this.#session;
    this.#session = undefined;
    if (session && performance.now() - this.#welcomedAt >= STEADY_MS) this.#retries = 0;
    const mayRetry = !this.#isOver && this.#retries < this.#host.limits.retries;
    let retryInMs: number | undefined;
    if (mayRetry && this.#shouldReconnect(close.code))
      retryInMs = this.#attemptLater(this.#retries++);
    else this.#outcome.reject(new ConnectError(close));
    this.#host.closed({ ...close, retryInMs }, session?.inbox.newestTick ?? 0);
  }

  #shouldReconnect(code: number): boolean {
    const { shouldReconnect = worthReconnecting } = this.#host.options;
    return shouldReconnect(code);
  }
}

function isUnreachable({ by, code }: Close): boolean {
  return by === "link" || (by === "client" && code === CloseCode.HANDSHAKE_TIMEOUT);
}

function linkFailure(error: unknown): Close {
  return { code: CloseCode.LINK_FAILED, reason: messageOf(error), by: "link" };
}
