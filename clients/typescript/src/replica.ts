import type { Client, Untyped } from "./client.js";
import type { Unsubscribe } from "./listeners.js";
import { type View, views } from "./view.js";
import type { StateDelivery } from "./wire/state.js";

/**
 * The entities that a client holds, with their states. It is brought up to date before each call
 * of a listener, and is empty between sessions.
 *
 * ```ts
 * const replica = new Replica(client);
 * for (const [entity, body] of replica.entries("Body")) draw(body, replica.get("Health", entity));
 * ```
 */
export class Replica<States = Untyped> {
  readonly #view: View;
  readonly #unsubscribe: Unsubscribe;
  readonly #entities: Set<number> = new Set();
  readonly #states: Map<string, Map<number, unknown>> = new Map();

  /** Follows `client` from now on. Throws if it holds entities, whose states are past. */
  constructor(client: Pick<Client<unknown, unknown, States>, "onEntered">) {
    const view = views.get(client);
    if (!view) throw new TypeError("a replica needs a `Client`");
    if (view.held.size > 0) {
      throw new Error("the client already holds entities: make the replica before `connect`");
    }
    this.#view = view;
    this.#unsubscribe = view.replicas.add((delivery) => this.#apply(delivery));
  }

  /** How many entities it holds. */
  get size(): number {
    return this.#entities.size;
  }

  /** Whether it holds the entity. */
  has(entity: number): boolean {
    return this.#entities.has(entity);
  }

  /** The net ids of all its entities, in the order in which they entered. */
  entities(): IterableIterator<number> {
    return this.#entities.values();
  }

  /** One state of an entity, if it has that. A change replaces the object, and never alters it. */
  get<Name extends keyof States & string>(name: Name, entity: number): States[Name] | undefined {
    return this.#ofType(name).get(entity) as States[Name] | undefined;
  }

  /** Each entity that has this state, with the state. */
  entries<Name extends keyof States & string>(
    name: Name,
  ): IterableIterator<[entity: number, state: States[Name]]> {
    return (this.#ofType(name) as Map<number, States[Name]>).entries();
  }

  /** Stops following the client, for good, and forgets everything. */
  detach(): void {
    this.#unsubscribe();
    this.#entities.clear();
    this.#states.clear();
  }

  #ofType(name: string): Map<number, unknown> {
    let states = this.#states.get(name);
    if (!states) {
      this.#view.checkName(name);
      states = new Map();
      this.#states.set(name, states);
    }
    return states;
  }

  #apply(delivery: StateDelivery): void {
    if (delivery.kind === "entered") {
      this.#entities.add(delivery.entity);
      for (const [name, state] of Object.entries(delivery.states)) {
        this.#ofType(name).set(delivery.entity, state);
      }
    } else if (delivery.kind === "changed") {
      this.#ofType(delivery.name).set(delivery.entity, delivery.fields);
    } else if (delivery.kind === "removed") {
      this.#ofType(delivery.name).delete(delivery.entity);
    } else if (delivery.kind === "exited") {
      this.#entities.delete(delivery.entity);
      for (const states of this.#states.values()) states.delete(delivery.entity);
    }
  }
}
