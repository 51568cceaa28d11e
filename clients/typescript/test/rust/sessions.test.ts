// Requests, unreliable commands and reattaching, with the Rust server in tests/src/samples/shop.rs.
import assert from "node:assert/strict";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { type TestContext, test } from "node:test";
import { WebSocket } from "ws";
import { Client, Replica } from "../../src/index.js";
import { interop, serve } from "../support/rust.js";
import { ending } from "../support/sessions.js";

const LIMIT = { timeout: 60_000 };
const catalog = JSON.parse(interop(["shop", "catalog"]));
const receipt = (left: number) => ({ kind: "Ok", value: { 0: { left } } });

const next = (listen: (listener: () => void) => unknown) => new Promise<void>(listen);

/** The network between the client and a server: it can lose what one side sends, and break. */
async function network(context: TestContext, url: string) {
  const route = {
    url,
    near: undefined as Socket | undefined,
    far: undefined as Socket | undefined,
  };
  const proxy = createServer((near) => {
    const far = connect(Number(new URL(route.url).port), "127.0.0.1");
    for (const socket of [near, far]) socket.setNoDelay().on("error", () => {});
    near.pipe(far).pipe(near);
    context.after(() => near.destroy() && far.destroy());
    Object.assign(route, { near, far });
  });
  context.after(() => proxy.close());
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  return {
    websocket: `ws://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    leadTo: (url: string) => Object.assign(route, { url }),
    /** Resolves when the first bytes have been lost. */
    loseFrom: (side: "near" | "far") => once((route[side] as Socket).unpipe().resume(), "data"),
    /** The server's end stays open, as when a phone changes network. */
    cut: () => route.near?.unpipe().destroy(),
  };
}

async function shopping(context: TestContext) {
  const net = await network(context, (await serve(context, ["shop", "serve"])).websocket);
  let socket: WebSocket;
  class Watched extends WebSocket {
    constructor(url: string, protocol: string) {
      super(url, protocol);
      socket = this;
    }
  }
  const client = new Client({ catalog, WebSocket: Watched, retryMs: 10 });
  context.after(() => client.close());
  const replica = new Replica(client);
  const log: unknown[] = [];
  client.on("Heard", ({ what }) => log.push(what));
  client.onOpen(() => log.push("onOpen"));
  client.onClose(({ code }) => log.push(`onClose ${code}`));
  const entered = next((listener) => client.onEntered(listener));
  await client.connect({ websocket: net.websocket });
  await entered;
  const hears = (wanted: string) =>
    new Promise<Record<string, unknown>>((resolve) =>
      client.on("Heard", (heard) => heard.what === wanted && resolve(heard)),
    );
  const stock = () => [...replica.entries("Stock")][0]?.[1].left;
  return { client, net, log, hears, stock, nextMessage: () => once(socket, "message") };
}

test("a request gets a `Result`, or is told why not", LIMIT, async (context) => {
  const { client, hears, stock, nextMessage } = await shopping(context);
  const [seen, heard] = [client.tick as number, hears("buy 4")];
  assert.deepEqual(await client.request("Buy", { count: 4 }), receipt(6));
  assert.equal(stock(), 6);
  assert.equal((await heard).seen_tick, BigInt(seen));
  assert.ok((client.serverTick as number) >= (client.tick as number) - 1e-6);

  client.pause();
  const refusal = { kind: "Err", value: { 0: "SoldOut" } };
  assert.deepEqual(await client.request("Buy", { count: 7 }), refusal);
  client.resume();

  const haggles = Array.from({ length: 4 }, () => ending(client.request("Haggle", {})));
  const ends = await Promise.all(haggles);
  assert.deepEqual([ends[0], ends[3]], ["unanswered", "overRate"]);
  while (client.stats.commandsDropped === 0) await nextMessage();
  assert.equal(client.stats.commandsDropped, ends.filter((end) => end === "overRate").length);
});

test("a cut loses no purchase or reply, and replays no steering", LIMIT, async (context) => {
  const { client, net, log, hears, stock } = await shopping(context);
  const steered = hears("steer 2");
  for (const heading of [1, 2]) client.send("Steer", { heading });
  await steered;

  const replyLost = net.loseFrom("far");
  const bought = client.request("Buy", { count: 1 });
  await replyLost;
  const requestLost = net.loseFrom("near");
  const unheard = client.request("Buy", { count: 2 });
  client.send("Steer", { heading: 3 });
  await requestLost;
  const detached = next((listener) => client.onDetach(listener));
  net.cut();
  await detached;
  assert.equal(stock(), 10);
  const last = hears("buy 3");
  const meanwhile = client.request("Buy", { count: 3 });

  assert.deepEqual(await Promise.all([bought, unheard, meanwhile]), [9, 7, 4].map(receipt));
  await last;
  const stopped = hears("steer 0");
  client.send("Steer", { heading: 0 });
  await stopped;
  assert.equal(stock(), 4);
  const links = ["detached", "reattached"];
  assert.deepEqual(
    log.filter((entry) => links.includes(entry as string)),
    links,
  );
  assert.deepEqual(
    log.filter((entry) => !links.includes(entry as string)),
    ["onOpen", "steer 2", "buy 1", "buy 2", "buy 3", "steer 0"],
  );
});

test("a server that has restarted says so, and a new session follows", LIMIT, async (context) => {
  const { client, net, log, hears, stock } = await shopping(context);
  await Promise.all([hears("buy 1"), client.request("Buy", { count: 1 })]);
  net.leadTo((await serve(context, ["shop", "serve"])).websocket);
  const entered = next((listener) => client.onEntered(listener));
  net.cut();
  assert.equal(await ending(client.request("Buy", { count: 1 })), "cutOff");
  assert.equal(stock(), undefined);
  await entered;
  assert.deepEqual([log, stock()], [["onOpen", "buy 1", "onClose 4017", "onOpen"], 10]);
});
