import assert from "node:assert/strict";
import { test } from "node:test";
import type { Client } from "../src/index.js";
import * as s from "./support/script.js";
import * as r from "./support/sessions.js";
import { advance, cut, playing } from "./support/sessions.js";

r.useFakeTime();

function assertTick(client: Client, wanted: number, within = 1e-6) {
  const found = client.serverTick ?? Number.NaN;
  assert.ok(Math.abs(found - wanted) <= within, `${found} is not ${wanted}`);
}

/** One round of pings that takes 200 ms, which is 6 ticks. */
async function pingPong(socket: s.FakeSocket, round: number, building?: number) {
  socket.say(r.ping(round));
  await advance(200);
  socket.say(r.pong(round, building));
}

test("the estimate runs on with a fraction, and rises at once to a frame", async () => {
  assert.equal(s.rig().client.serverTick, undefined);
  const { client, socket } = await playing();
  assertTick(client, 999);
  await advance(50);
  assertTick(client, 1000.5);
  socket.say(s.frame(1003));
  assertTick(client, 1003);
  await advance(100);
  socket.say(s.frame(1004));
  assertTick(client, 1006);
  socket.say(s.datagram(1007, 1, 1));
  assertTick(client, 1007);
});

test("half of the shortest round trip is added", async () => {
  const { client, socket } = await playing();
  await pingPong(socket, 1, 1006);
  assertTick(client, 1005 + 3);
  socket.say(r.ping(2));
  await advance(1000);
  socket.say(s.frame(1035), r.pong(2, 1030));
  assertTick(client, 1035 + 3);
  assert.equal(client.roundTripMs, 1000);
});

test("after the server has paused, it stands still and then follows, in a quiet game", async () => {
  const { client, socket } = await playing();
  await pingPong(socket, 1, 1006);
  await advance(800);
  assertTick(client, 1032);
  // The server has lost 20 ticks.
  await pingPong(socket, 2, 1016);
  assertTick(client, 1032);
  await advance(800);
  assertTick(client, 1042, 1);
});

test("it follows a server whose clock is slow, and never falls", async () => {
  const { client, socket } = await playing();
  const truth = (ms: number) => 1002 + ms * 0.0297;
  let last = 0;
  for (let round = 1; round <= 100; round++) {
    await pingPong(socket, round, Math.floor(truth(performance.now() + 100)) + 1);
    assert.ok((client.serverTick ?? 0) >= last);
    await advance(800);
    assertTick(client, truth(performance.now()), 1.5);
    last = client.serverTick ?? 0;
  }
});

test("with a server of version 1.0, each PONG lets it down to the recent frames", async () => {
  const { client, socket } = await playing({}, s.welcome({ minor: 0 }));
  await pingPong(socket, 1);
  await advance(800);
  socket.say(s.frame(1010));
  await pingPong(socket, 2, 5000);
  assertTick(client, 1010 + 6 + 3);
  await pingPong(socket, 3);
  assertTick(client, 1010 + 12 + 3);
});

test("it runs through a break, and starts afresh with a new session", async () => {
  const { client, socket, nextSocket } = await playing();
  await pingPong(socket, 1, 1006);
  cut(socket);
  const next = await nextSocket();
  assertTick(client, 1002 + performance.now() * 0.03);
  assert.equal(client.roundTripMs, undefined);
  next.say(s.kick(4017));
  assert.equal(client.serverTick, undefined);
  (await nextSocket()).say(s.welcome({ tick: 5 }));
  assertTick(client, 4);
});

test("a PONG that answers nothing moves nothing, and a vast tick is refused", async () => {
  const { client, socket, log } = await playing();
  socket.say(r.pong(0, 5000), r.ping(1), r.pong(2, 5000));
  assertTick(client, 999);
  socket.say(r.pong(1, 2n ** 53n));
  assert.equal(log[0]?.[1], 4002);
});
