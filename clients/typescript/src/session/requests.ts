import type { Answer } from "../schema.js";

/** The server closes a client that has more. */
const MAX_OPEN: number = 64;
const MAX_ID: number = 2 ** 32 - 1;

/** Why a request has no reply. After `"timedOut"` and `"cutOff"`, the game may have acted on it. */
export type RequestFailure =
  "overRate" | "unanswered" | "timedOut" | "cutOff" | "tooManyOpen" | "notSent";

const EXPLANATIONS: Record<RequestFailure, string> = {
  overRate: "the server dropped it for its rate",
  unanswered: "the game dropped it unanswered",
  timedOut: "no answer came in time, and its outcome is unknown",
  cutOff: "the session ended, and its outcome is unknown",
  tooManyOpen: `it was not sent, since ${MAX_OPEN} requests are open`,
  notSent: "it was not sent, since there is no session or too much is unsent",
};

/** A request ended without its reply. */
export class RequestError extends Error {
  override readonly name: string = "RequestError";
  readonly failure: RequestFailure;

  constructor(command: string, failure: RequestFailure) {
    super(`request \`${command}\`: ${EXPLANATIONS[failure]}`);
    this.failure = failure;
  }
}

interface Open {
  readonly name: string;
  readonly timer: ReturnType<typeof setTimeout>;
  resolve(value: unknown): void;
  reject(error: RequestError): void;
}

/** The requests that the server has yet to answer, those that timed out included. */
export class Requests {
  readonly #open: Map<number, Open> = new Map();
  readonly #timeoutMs: number;
  #lastId: number = 0;

  constructor(timeoutMs: number) {
    this.#timeoutMs = timeoutMs;
  }

  get isEmpty(): boolean {
    return this.#open.size === 0;
  }

  /** Opens a request, if `send` takes it with the id that it is given. */
  open(name: string, send: (id: number) => boolean): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (this.#open.size >= MAX_OPEN) throw new RequestError(name, "tooManyOpen");
      let id = this.#lastId;
      do id = (id % MAX_ID) + 1;
      while (this.#open.has(id));
      if (!send(id)) throw new RequestError(name, "notSent");
      this.#lastId = id;
      const timer = setTimeout(() => reject(new RequestError(name, "timedOut")), this.#timeoutMs);
      this.#open.set(id, { name, timer, resolve, reject });
    });
  }

  /** Throws if the answer is for another command than its request, and so of another type. */
  settle(answer: Answer): void {
    const request = this.#open.get(answer.id);
    if (!request) return;
    if (request.name !== answer.name) {
      throw new Error(`request \`${request.name}\` has the answer to a \`${answer.name}\``);
    }
    this.#open.delete(answer.id);
    clearTimeout(request.timer);
    if (answer.outcome === "reply") request.resolve(answer.value);
    else request.reject(new RequestError(request.name, answer.outcome));
  }

  cutOff(): void {
    for (const { name, timer, reject } of this.#open.values()) {
      clearTimeout(timer);
      reject(new RequestError(name, "cutOff"));
    }
    this.#open.clear();
  }
}
