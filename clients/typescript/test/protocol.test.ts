import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { type Client, CodecError } from "../src/index.js";
import * as s from "./support/script.js";

beforeEach(() => mock.timers.enable({ apis: ["setTimeout"] }));
afterEach(() => mock.timers.reset());

const hit = (tick: number, damage: number) => ["Hit", tick, { damage }];

test("the handshake sends the token and reports the session exactly", async () => {
  const { client, sockets } = s.rig();
  const connected = client.connect({ websocket: "ws://game", token: "é" });
  await s.settle();
  assert.equal(client.status, "connecting");
  assert.equal(client.send("Say", { text: "early" }), false);
  sockets[0]?.fire("open");
  assert.deepEqual(sockets[0]?.heard(), [[...s.HELLO, 0xc3, 0xa9]]);
  sockets[0]?.say(s.welcome());
  assert.deepEqual(await connected, {
    transport: "websocket",
    session: 2n ** 64n - 2n,
    tick: 1000,
    tickRate: 30,
  });
  assert.equal(client.status, "open");
  await assert.rejects(client.connect({ websocket: "ws://game" }), /already connected/);
});

test("a frame's blocks arrive in order with their ticks, and it is acknowledged", async () => {
  const { client, socket, log } = await s.joined();
  const [lost, state, later] = [s.block(2, [3, 9]), s.block(3, [7, 8]), s.block(77, [1])];
  socket.say(s.frame(1002, lost, later, state, s.events(2, 0, 5, 0, 6), s.events(0, 0, 7)), [200]);
  assert.deepEqual(log, [
    ["lost", 1002, 3],
    ["state", 1002, [7, 8]],
    hit(1000, 5),
    hit(1000, 6),
    hit(1002, 7),
  ]);
  assert.deepEqual(socket.heard(), [s.ack(1)]);
  const { frames, events, lost: lostInAll } = client.stats;
  assert.deepEqual([frames, events, lostInAll, client.tick], [1, 3, 3, 1002]);
});

test("ticks carry on past 32 bits", async () => {
  const { socket, log } = await s.joined({}, s.welcome({ tick: 2 ** 33 - 1 }));
  socket.say(s.frame(1, s.events(3, 0, 5)));
  assert.deepEqual(log, [hit(2 ** 33 - 2, 5)]);
});

test("an event named like a notification is only an event", async () => {
  const { client, socket, log } = await s.joined();
  client.on("close", (event) => log.push(["the event", event]));
  socket.say(s.frame(1001, s.events(0, 2)), s.kick(4100));
  assert.deepEqual(log, [
    ["the event", {}],
    ["closed", 4100, "server", ""],
  ]);
});

test("a ping is answered, and the client's own measures the round trip", async () => {
  const { client, socket } = await s.joined();
  socket.say([7, 1, 2, 3, 4, 99], [7, 5, 0, 0, 0]);
  assert.deepEqual(socket.heard(), [
    [8, 1, 2, 3, 4],
    [7, 1, 0, 0, 0],
    [8, 5, 0, 0, 0],
  ]);
  socket.say([8, 9, 0, 0, 0]);
  assert.equal(client.roundTripMs, undefined);
  socket.say([8, 1, 0, 0, 0]);
  assert.equal(typeof client.roundTripMs, "number");
});

test("commands share messages up to the server's limit, and leave before BYE", async () => {
  const { client, socket } = await s.joined();
  const text = "x".repeat(28);
  for (let count = 0; count < 3; count++) assert.ok(client.send("Say", { text }));
  client.close(4100, "€".repeat(50));
  const say = [0, 28, ...s.utf8(text)];
  assert.deepEqual(socket.heard(), [
    [5, ...say, ...say],
    [5, ...say],
    [10, ...s.le(4100, 2), ...s.utf8("€".repeat(41))],
  ]);
  assert.equal(socket.closedWith, 4100);
});

test("a bad command is refused whole, with its cause", async () => {
  const { client, socket } = await s.joined();
  assert.throws(() => client.send("Say", { text: 5 }), CodecError);
  assert.throws(() => client.send("Say", {}), /command `Say`, field `text`: expected a string/);
  assert.throws(() => client.send("Say", { text: "\ud800" }), /lone surrogate/);
  assert.throws(() => client.send("Say", { text: "x".repeat(62) }), /server's limit of 64/);
  assert.throws(() => client.send("Fly", {}), /no command `Fly`/);
  socket.bufferedAmount = 1 << 20;
  assert.equal(client.send("Say", { text: "" }), false);
  await s.settle();
  assert.deepEqual(socket.heard(), []);
});

test("a quiet frame is acknowledged only when the server asks", async () => {
  const { socket, log } = await s.joined();
  const quiet = (tick: number) => [11, ...s.frame(tick, s.events(0, 0, 1)).slice(1)];
  socket.say(quiet(1001), quiet(1002));
  assert.deepEqual([socket.heard(), log.length], [[], 2]);
  socket.say([12], [12]);
  assert.deepEqual(socket.heard(), [s.ack(2)]);
  socket.say(quiet(1003), s.frame(1004));
  assert.deepEqual(socket.heard(), [s.ack(4)]);
});

test("a background tab, where no timer fires, still acknowledges and holds nothing", async () => {
  const { client, socket, log } = await s.joined();
  for (let count = 1; count <= 5000; count++) {
    socket.say(s.frame(1000 + count, s.events(0, 0, 1)), [7, ...s.le(count, 4)]);
    assert.deepEqual(socket.heard().slice(0, 2), [s.ack(count), [8, ...s.le(count, 4)]]);
  }
  assert.deepEqual([log.length, client.inboxBytes], [5000, 0]);
  mock.timers.tick(60_000);
  assert.equal(client.status, "open");
});

test("a paused client stops acknowledging at its limit, yet answers pings", async () => {
  const { client, socket, log } = await s.joined({ maxInboxBytes: 300 });
  client.pause();
  for (let count = 1; count <= 4; count++) socket.say(s.frame(1000 + count, s.events(0, 0, count)));
  socket.say([7, 0, 0, 0, 0]);
  assert.deepEqual(socket.heard().slice(0, 3), [s.ack(1), s.ack(2), [8, 0, 0, 0, 0]]);
  assert.equal(log.length, 0);
  client.resume();
  assert.deepEqual(log, [hit(1001, 1), hit(1002, 2), hit(1003, 3), hit(1004, 4)]);
  assert.deepEqual([socket.heard(), client.inboxBytes], [[s.ack(4)], 0]);
});

test("a server that ignores the missing ACK cannot grow the inbox for ever", async () => {
  const { client, socket, log } = await s.joined({ maxInboxBytes: 0, closeInboxBytes: 1000 });
  client.pause();
  for (let count = 0; count < 1000; count++) socket.say(s.frame(1001));
  assert.ok(client.inboxBytes < 1200);
  client.resume();
  assert.deepEqual(log[0]?.slice(0, 3), ["closed", 4013, "client"]);
});

test("a server that pings and reads nothing cannot grow the link's buffer for ever", async () => {
  const { socket, log } = await s.joined();
  socket.bufferedAmount = 1 << 20;
  socket.say([7, 0, 0, 0, 0]);
  assert.equal(log.length, 0);
  socket.bufferedAmount = 2 << 20;
  socket.say([7, 0, 0, 0, 0]);
  assert.deepEqual(log[0]?.slice(0, 3), ["closed", 4013, "client"]);
});

test("a listener may pause in mid-frame, and a kick waits behind the events", async () => {
  const { client, socket, log } = await s.joined();
  const stop = client.on("Hit", () => client.pause());
  socket.say(s.frame(1001, s.events(0, 0, 1, 0, 2)), s.kick(4014, "bye"));
  assert.deepEqual(log, [hit(1001, 1)]);
  stop();
  client.resume();
  socket.fire("close", { code: 4014 });
  assert.deepEqual(log.slice(1), [hit(1001, 2), ["closed", 4014, "server", "bye"]]);
});

test("a listener that throws is reported, and harms nothing else", async (context) => {
  const { client, socket, log } = await s.joined();
  const reported = context.mock.method(globalThis, "queueMicrotask", () => {});
  client.on("Hit", () => assert.fail("the game's fault"));
  socket.say(s.frame(1001, s.events(0, 0, 1, 0, 2)));
  assert.deepEqual([log.length, client.status], [2, "open"]);
  assert.throws(reported.mock.calls[0]?.arguments[0] as () => void, /the game's fault/);
});

const MALFORMED: Record<string, number[]> = {
  "an empty message": [],
  "a second welcome": s.welcome(),
  "a client's message": s.ack(1),
  "a short frame": [3, 1],
  "a block past the end": [...s.frame(1001), 4, 9, 0, 0, 0],
  "blocks out of order": s.frame(1001, s.events(0, 0, 1), s.block(2, [1])),
  "an unknown tag after a good event": s.frame(1001, s.events(0, 0, 1, 3)),
  "a cut event": s.frame(1001, s.events(0, 0)),
  "an age before tick 0": s.frame(1001, s.block(4, [0xff, 0x7f])),
  "an illegal close code": s.kick(1005),
  "a long reason": s.kick(4100, "x".repeat(124)),
};
for (const [what, bytes] of Object.entries(MALFORMED)) {
  test(`${what} is a protocol error`, async () => {
    const { socket, log } = await s.joined();
    socket.say(bytes, s.frame(1002, s.events(0, 0, 1)));
    assert.deepEqual(
      log.map((entry) => entry.slice(0, 3)),
      [["closed", 4002, "client"]],
    );
    assert.deepEqual(
      socket.heard().map((sent) => sent.slice(0, 3)),
      [[10, ...s.le(4002, 2)]],
    );
  });
}

test("text, an oversized frame and another major version each have their code", async () => {
  const [text, large] = [await s.joined(), await s.joined()];
  text.socket.fire("message", { data: "hello" });
  large.socket.say(s.frame(1001, s.block(3, Array(1024).fill(0))));
  assert.deepEqual([text.log[0]?.[1], large.log[0]?.[1]], [4002, 4010]);
  await assert.rejects(s.joined({}, s.welcome({ major: 2 })), { code: 4003 });
  await assert.rejects(s.joined({}, s.kick(4005, "who?")), { code: 4005, reason: "who?" });
});

test("a message of an unknown kind has the size limit of a frame", async () => {
  const { client, socket, log } = await s.joined();
  socket.say(Array(1024).fill(0), Array(1024).fill(200));
  assert.equal(client.status, "open");
  socket.say(Array(1025).fill(200));
  assert.equal(log[0]?.[1], 4010);
});

test("a DATAGRAM among the messages is a datagram, and is not acknowledged", async () => {
  const { client, socket, log } = await s.joined();
  socket.say(s.datagram(1001, 0, 5));
  assert.deepEqual([log, socket.heard(), client.stats.datagrams], [[hit(1001, 5)], [], 1]);
});

test("a WELCOME with a frame's block is malformed", async () => {
  for (const kind of [2, 3, 4, 5]) {
    await assert.rejects(s.joined({}, [...s.welcome(), ...s.block(kind, [0])]), { code: 4002 });
  }
});

test("no BYE follows a HELLO until it is answered", async () => {
  const sentAfter = async (end: (client: Client, socket: s.FakeSocket) => void) => {
    const { client, sockets } = s.rig();
    const refused = assert.rejects(client.connect({ websocket: "ws://game" }));
    await s.settle();
    const socket = sockets[0] as s.FakeSocket;
    socket.fire("open");
    end(client, socket);
    await refused;
    return socket.heard().map(([kind]) => kind);
  };
  assert.deepEqual(await sentAfter((client) => client.close()), [1]);
  assert.deepEqual(await sentAfter(() => mock.timers.tick(10_000)), [1]);
  assert.deepEqual(await sentAfter((_, socket) => socket.say([2, 2, 0])), [1, 10]);
  assert.deepEqual(await sentAfter((_, socket) => socket.fire("message", { data: "" })), [1, 10]);
});

test("a silent server is given up", async () => {
  const { log } = await s.joined({ silenceMs: 4000 });
  for (let second = 0; second < 4; second++) mock.timers.tick(1000);
  assert.equal(log.length, 0);
  mock.timers.tick(1000);
  assert.equal(log[0]?.[1], 4009);
});
