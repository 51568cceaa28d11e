// The client's part of the conversation in tests/src/bin/peer.rs. It runs in a page, on a released
// client as well as on today's, so it may use only what the first release has.
import type { Client, Closed, Target } from "../../src/index.js";

const HITS = 50;

function expect(what: string, found: unknown, wanted: unknown) {
  const [left, right] = [JSON.stringify(found), JSON.stringify(wanted)];
  if (left !== right) throw new Error(`${what}: found ${left}, wanted ${right}`);
}

const nextClose = (client: Client) => new Promise<Closed>((resolve) => client.onClose(resolve));

const next = (client: Client, name: string) =>
  new Promise<Record<string, unknown>>((resolve) => client.on(name, resolve));

export async function play(newClient: () => Client, target: Target) {
  const forged = newClient().connect({ ...target, token: "forged" });
  const refusal = await forged.catch((error) => [error.code, error.reason]);
  expect("the refusal", refusal, [4005, "no ticket"]);

  const visitor = newClient();
  await visitor.connect({ ...target, token: "ticket" });
  visitor.close();

  const client = newClient();
  const closed = nextClose(client);
  const early = closed.then(({ code, reason }) => Promise.reject(new Error(`${code} ${reason}`)));
  await Promise.race([lookAroundAndFight(client, target), early]);

  client.send("Attack", { target: 0, cry: "adieu" });
  const { code, reason, by } = await closed;
  expect("the kick", [code, reason, by], [4100, "adieu", "server"]);
}

async function lookAroundAndFight(client: Client, target: Target) {
  const [spawned, motion] = [next(client, "Spawned"), next(client, "Motion")];
  const state = new Promise<Uint8Array>((resolve) => client.onState(resolve));
  await client.connect({ ...target, token: "ticket" });
  const wolf = (await spawned).who;
  expect("the snapshot", await motion, { at: [1, -2] });
  expect("the state", [...(await state)], [1, 2, 3]);
  expect("datagrams came", client.stats.datagrams > 0, target.webtransport !== undefined);
  while (client.roundTripMs === undefined) await next(client, "Motion");

  const hits: unknown[] = [];
  let lost = 0;
  client.on("Hit", (hit) => hits.push(hit));
  client.onLost((count) => {
    lost += count;
  });
  client.send("Attack", { target: wolf, cry: "héllo" });
  expect("the chat", await next(client, "Chat"), { text: "héllo" });
  expect("the hits", hits, Array(HITS - lost).fill({ target: wolf, damage: 300 }));
  expect("some were heard and some lost", lost > 0 && lost < HITS, true);
}
