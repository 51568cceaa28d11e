// A user's program with requests. test/rust/package.test.ts compiles it beside Rust's module.
import { Client, Replica, RequestError, type Untyped } from "subs-client";
import { type Commands, catalog, type Events, type Replies, type States } from "./shop.js";

const client = new Client<Events, Commands, States, Replies>({ catalog, requestMs: 5000 });
new Replica(client).get("Stock", 1)?.left.toFixed();
new Client<Events, Commands, Untyped, Replies>({ catalog });
client.onDetach(({ code, by }) => code + by.length);
client.onReattach(({ transport }) => transport === "websocket");
console.log(client.serverTick?.toFixed(1), client.stats.commandsDropped + 1);

// Code that knows of no replies takes a client that has them.
export const older: [Client<Events, Commands, States>, Client<Events, Commands>] = [client, client];

export async function buy(): Promise<number | "SoldOut" | boolean> {
  try {
    const reply = await client.request("Buy", { count: 1 });
    return reply.kind === "Ok" ? reply.value[0].left : reply.value[0];
  } catch (error) {
    return error instanceof RequestError && error.failure === "cutOff";
  }
}

export async function mistakes() {
  // @ts-expect-error: it has no reply
  await client.request("Steer", { heading: 1 });
  // @ts-expect-error: a field is missing
  await client.request("Buy", {});
  // @ts-expect-error: the reply is a boolean
  (await client.request("Haggle", {})).toFixed();
  // @ts-expect-error: types need the catalog that checks them
  new Client<Untyped, Untyped, Untyped, Replies>({});
}
