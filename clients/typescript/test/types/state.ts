// A user's program with typed state. Its types have the shape that `to_typescript` writes.
import { Client, type ExitCause, Replica, type Stats } from "subs-client";

interface Events {
  Hit: { damage: number };
}
interface Commands {
  Say: { text: string };
}
interface States {
  Body: { at: [number, number] };
  Gold: { amount: bigint };
  Mine: Record<string, never>;
}
declare const catalog: { format: number };

const client = new Client<Events, Commands, States>({ catalog, maxEntities: 1000 });
const replica = new Replica(client);
export const named: Replica<States> = new Replica<States>(client);

client.onEntered((entity, states, tick) => entity + (states.Body?.at[0] ?? 0) + tick);
client.onChanged("Gold", (entity, gold, tick) => gold.amount + BigInt(entity + tick));
client.onRemoved("Mine", (entity, tick) => entity + tick);
const WORDS: Record<ExitCause, string> = { despawned: "died", outOfView: "left", disconnected: "" };
client.onExited((entity, cause, tick) => WORDS[cause].length + entity + tick);
client.onViewComplete((tick) => tick + client.stats.entries);

export const gold: bigint | undefined = replica.get("Gold", 1)?.amount;
export const places: [number, { at: number[] }][] = [...replica.entries("Body")];
export const entities: number[] = [...replica.entities()];

const untyped = new Client();
untyped.onChanged("Anything", (_, state) => state.atAll);
new Replica(untyped).get("Anything", 1)?.atAll;

// What was written before there were states still compiles, and takes a client that has some.
export const older: Client<Events, Commands> = client;
export const generic = <E, C>(any: Client<E, C>) => any.status;
generic(client);
generic(new Client<Events, Commands>({ catalog }));
type EventsOf<T> = T extends Client<infer E, infer _> ? E : never;
export const inferred: EventsOf<typeof older> = { Hit: { damage: 1 } };
export const zero: Stats = {
  ...{ bytesReceived: 0, bytesSent: 0, frames: 0, datagrams: 0, events: 0, snapshots: 0 },
  ...{ staleSnapshots: 0, datagramsDropped: 0, lost: 0, commands: 0 },
};

export function mistakes() {
  // @ts-expect-error: an entity may lack any state
  client.onEntered((_, states) => states.Body.at);
  // @ts-expect-error: there is no such state
  client.onEntered((_, states) => states.Bdoy);
  // @ts-expect-error: an event is no state
  client.onChanged("Hit", () => {});
  // @ts-expect-error: a state is no event
  client.on("Body", () => {});
  // @ts-expect-error: there is no such field
  client.onChanged("Body", (_, body) => body.amount);
  // @ts-expect-error: there is no such state
  client.onRemoved("Bdoy", () => {});
  // @ts-expect-error: there is no such cause
  client.onExited((_, cause) => cause === "hidden");
  // @ts-expect-error: the entity may lack it
  replica.get("Body", 1).at;
  // @ts-expect-error: there is no such state
  replica.entries("Hit");
  // @ts-expect-error: there is no such field
  replica.get("Body", 1)?.amount;
  // @ts-expect-error: types need the catalog that checks them
  new Client<Events, Commands, States>();
}
