import type { Catalog } from "./catalog/layout.js";
import { parseCatalog } from "./catalog/parse.js";
import { Connection, type Dial, type Welcome } from "./connection.js";
import { dialsFor } from "./dial.js";
import type { Transport } from "./link/link.js";
import { Listeners, type Unsubscribe } from "./listeners.js";
import { type Limits, limitsOf, type Options, type Target } from "./options.js";
import { emptyStats, type StateStats, type Stats, type Totals } from "./stats.js";
import { View, views } from "./view.js";
import {
  type Close,
  CloseCode,
  ConnectError,
  isCloseCode,
  messageOf,
  worthReconnecting,
} from "./wire/close.js";
import type { Delivery } from "./wire/frame.js";
import type { ExitCause } from "./wire/state.js";

/** A session that lasted this long starts the back-off afresh. */
const STEADY_MS: number = 10_000;

/** The events, commands or states of a client that has no generated module. */
export type Untyped = Record<string, Record<string, unknown>>;

/** Types promise a schema, so they come with the catalog that checks it. */
type Arguments<Events, Commands, States> = string extends keyof Events &
  keyof Commands &
  keyof States
  ? [options?: Options]
  : [options: Options & Required<Pick<Options, "catalog">>];

/** The end of a connection or of an attempt, and what the client does next. */
export interface Closed extends Close {
  /** The wait before the next attempt, or `undefined` if there will be none. */
  readonly retryInMs: number | undefined;
}

/** The time from `connect` until the client gives up or is closed. */
interface Run {
  readonly target: Target | (() => Target | Promise<Target>);
  readonly resolve: (welcome: Welcome) => void;
  readonly reject: (error: unknown) => void;
  retries: number;
  retryTimer?: ReturnType<typeof setTimeout>;
}

/**
 * A connection to a subs server that mends itself.
 *
 * ```ts
 * import { type Commands, catalog, type Events } from "./game.js";
 *
 * const client = new Client<Events, Commands>({ catalog });
 * client.on("Hit", (hit, tick) => console.log(hit.damage, tick));
 * await client.connect({ websocket: "wss://example.com/play" });
 * client.send("Say", { text: "hello" });
 * ```
 */
export class Client<Events = Untyped, Commands = Untyped, States = Untyped> {
  readonly #options: Options;
  readonly #limits: Limits;
  readonly #catalog: Catalog | undefined;
  readonly #stats: Totals = emptyStats();
  readonly #view: View;
  readonly #events: Map<string, Listeners<[never, number]>> = new Map();
  readonly #opens: Listeners<[Welcome]> = new Listeners();
  readonly #closes: Listeners<[Closed]> = new Listeners();
  readonly #losses: Listeners<[number, number]> = new Listeners();
  readonly #states: Listeners<[Uint8Array, number]> = new Listeners();
  #paused: boolean = false;
  #preferred: Transport = "webtransport";
  #run: Run | undefined;
  #connection: Connection | undefined;

  constructor(...[options = {}]: Arguments<Events, Commands, States>) {
    this.#options = options;
    this.#limits = limitsOf(options);
    this.#catalog = options.catalog && parseCatalog(options.catalog);
    this.#view = new View(this.#catalog);
    views.set(this, this.#view);
  }

  /** `"connecting"` covers the waits between attempts. */
  get status(): "connecting" | "open" | "closed" {
    if (!this.#run) return "closed";
    return this.#connection?.isOpen ? "open" : "connecting";
  }

  /** The newest tick that this connection has heard of. */
  get tick(): number | undefined {
    return this.#connection?.inbox?.newestTick;
  }

  /** The latest round trip, measured about once a second. */
  get roundTripMs(): number | undefined {
    return this.#connection?.roundTripMs;
  }

  /** How much waits for `resume`. */
  get inboxBytes(): number {
    return this.#connection?.inbox?.bytes ?? 0;
  }

  /** A copy of the running totals. */
  get stats(): Stats & StateStats {
    return { ...this.#stats };
  }

  /** Listens for one of the game's events. `tick` is the tick that emitted it. */
  on<Name extends keyof Events & string>(
    name: Name,
    listener: (event: Events[Name], tick: number) => void,
  ): Unsubscribe {
    if (this.#catalog && !this.#catalog.events.some((event) => event.name === name)) {
      throw new RangeError(`the catalog has no event \`${name}\``);
    }
    const listeners = this.#events.get(name) ?? new Listeners();
    this.#events.set(name, listeners);
    return listeners.add(listener);
  }

  /** Listens for entities that the client holds from now on. Each comes with all its states. */
  onEntered(
    listener: (entity: number, states: Partial<States>, tick: number) => void,
  ): Unsubscribe {
    return this.#view.entries.add(listener);
  }

  /** Listens for a state that is new or different on an entity that has already entered. */
  onChanged<Name extends keyof States & string>(
    name: Name,
    listener: (entity: number, state: States[Name], tick: number) => void,
  ): Unsubscribe {
    return this.#view.changes(name).add(listener);
  }

  /** Listens for a state that an entity has lost. An exit removes none one by one. */
  onRemoved<Name extends keyof States & string>(
    name: Name,
    listener: (entity: number, tick: number) => void,
  ): Unsubscribe {
    return this.#view.removals(name).add(listener);
  }

  /** Listens for entities that the client holds no longer. When a session ends, all of them exit. */
  onExited(listener: (entity: number, cause: ExitCause, tick: number) => void): Unsubscribe {
    return this.#view.exits.add(listener);
  }

  /** Listens for the moments when the client has every entity that it should. */
  onViewComplete(listener: (tick: number) => void): Unsubscribe {
    return this.#view.completions.add(listener);
  }

  /** Listens for each welcome. After a reconnect, the session is a new one. */
  onOpen(listener: (welcome: Welcome) => void): Unsubscribe {
    return this.#opens.add(listener);
  }

  /** Listens for the end of each connection or failed attempt, which follows its last event. */
  onClose(listener: (closed: Closed) => void): Unsubscribe {
    return this.#closes.add(listener);
  }

  /** Listens for `EventsLost`: how many events the client missed by being slow. */
  onLost(listener: (count: number, tick: number) => void): Unsubscribe {
    return this.#losses.add(listener);
  }

  /** Listens for the game's raw state blocks. The bytes are the listener's to keep. */
  onState(listener: (bytes: Uint8Array, tick: number) => void): Unsubscribe {
    return this.#states.add(listener);
  }

  /**
   * Connects, and keeps reconnecting where the close code allows. Resolves at the first welcome,
   * and rejects with a `ConnectError` if the client gives up before one.
   *
   * A function is called before each attempt, so it can fetch a fresh token or certificate hash.
   */
  connect(target: Target | (() => Target | Promise<Target>)): Promise<Welcome> {
    return new Promise((resolve, reject) => {
      if (this.#run) throw new Error("the client is already connected or connecting");
      this.#run = { target, resolve, reject, retries: 0 };
      void this.#attempt(this.#run);
    });
  }

  /**
   * Sends a command. Returns `false`, having sent nothing, if the client is not open or too much
   * is unsent. Throws if the server lacks the command, or a value does not fit its codec.
   */
  send<Name extends keyof Commands & string>(name: Name, command: Commands[Name]): boolean {
    return this.#connection?.command(name, command) ?? false;
  }

  /** Stops calling listeners. Frames wait in the inbox, and once it is full the server skips us. */
  pause(): void {
    this.#paused = true;
  }

  /** Hands over what waited, before it returns, and carries on. */
  resume(): void {
    this.#paused = false;
    this.#connection?.pump();
  }

  /** Says goodbye, discards what waits, and stops reconnecting. `connect` may be called again. */
  close(code: number = CloseCode.NORMAL, reason: string = ""): void {
    if (!isCloseCode(code)) throw new RangeError(`${code} is not a close code`);
    const run = this.#run;
    if (!run) return;
    this.#run = undefined;
    clearTimeout(run.retryTimer);
    if (this.#connection) this.#connection.leave(code, reason);
    else this.#closed(run, { code, reason, by: "client" });
  }

  async #attempt(run: Run): Promise<void> {
    let target: Target;
    try {
      target = await (typeof run.target === "function" ? run.target() : run.target);
    } catch (error) {
      if (this.#run === run) this.#closed(run, linkFailure(error));
      return;
    }
    if (this.#run !== run) return;
    try {
      this.#dial(run, ...dialsFor(target, this.#options, this.#limits, this.#preferred));
    } catch (error) {
      this.#abandon(run, error);
    }
  }

  #dial(run: Run, dial: Dial, fallback?: Dial): void {
    let welcomedAt: number | undefined;
    let transport: Transport | undefined;
    const closed = (close: Close): void => {
      const { tick } = this;
      this.#connection = undefined;
      const unreachable =
        close.by === "link" ||
        (close.by === "client" && close.code === CloseCode.HANDSHAKE_TIMEOUT);
      // Safari's stream stops after 16 MiB, and would again. That looks like any other dead link.
      const died =
        close.by === "link" || (close.by === "client" && close.code === CloseCode.SILENT);
      if (transport === "webtransport" && died && this.#run === run) this.#preferred = "websocket";
      if (welcomedAt !== undefined && performance.now() - welcomedAt >= STEADY_MS) run.retries = 0;
      if (fallback && unreachable && welcomedAt === undefined && this.#run === run) {
        this.#dial(run, fallback);
      } else {
        this.#closed(run, close, tick);
      }
    };
    const welcomed = (welcome: Welcome): void => {
      welcomedAt = performance.now();
      transport = welcome.transport;
      run.resolve(welcome);
      this.#opens.call(welcome);
    };
    const owner = {
      limits: this.#limits,
      catalog: this.#catalog,
      stats: this.#stats,
      isPaused: (): boolean => this.#paused,
      deliver: (delivery: Delivery): void => this.#deliver(delivery),
      welcomed,
      closed,
    };
    try {
      this.#connection = new Connection(owner, dial);
    } catch (error) {
      if (fallback) this.#dial(run, fallback);
      else this.#abandon(run, error);
    }
  }

  #deliver(delivery: Delivery): void {
    if (delivery.kind === "lost") this.#losses.call(delivery.count, delivery.tick);
    else if (delivery.kind === "state") this.#states.call(delivery.bytes, delivery.tick);
    else if (delivery.kind === "event" || delivery.kind === "snapshot") {
      this.#events.get(delivery.name)?.call(delivery.fields as never, delivery.tick);
    } else this.#view.deliver(delivery);
  }

  /** Gives up on a target that no retry can mend, such as a malformed URL. */
  #abandon(run: Run, error: unknown): void {
    this.#run = undefined;
    run.reject(error);
    this.#closed(run, linkFailure(error));
  }

  #closed(run: Run, close: Close, tick: number = 0): void {
    const { retries, retryMs, maxRetryMs } = this.#limits;
    const { shouldReconnect = worthReconnecting } = this.#options;
    let retryInMs: number | undefined;
    if (this.#run === run && run.retries < retries && shouldReconnect(close.code)) {
      // Jitter keeps the clients of a restarted server from returning all at once.
      const longest = Math.min(retryMs * 2 ** Math.min(run.retries++, 31), maxRetryMs);
      retryInMs = (longest * (1 + Math.random())) / 2;
      run.retryTimer = setTimeout(() => this.#attempt(run), retryInMs);
    } else {
      this.#run = undefined;
      run.reject(new ConnectError(close));
    }
    this.#view.end(tick, () => this.#closes.call({ ...close, retryInMs }));
  }
}

function linkFailure(error: unknown): Close {
  return { code: CloseCode.LINK_FAILED, reason: messageOf(error), by: "link" };
}
