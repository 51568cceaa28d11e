import assert from "node:assert/strict";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { WebSocket, WebSocketServer } from "ws";
import { Client } from "../src/index.js";
import * as s from "./support/script.js";

test("Node plays over a real socket with the ws package", { timeout: 20_000 }, async (context) => {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  context.after(() => server.close());
  await once(server, "listening");
  server.on("connection", (socket) => {
    const say = (bytes: number[]) => socket.send(Uint8Array.from(bytes));
    socket.on("message", (data: Buffer) => {
      if (data[0] === 1) say(s.welcome());
      if (data[0] === 5) say(s.frame(1001, s.events(0, 0, data.length)));
      if (data[0] === 6) say(s.kick(4100, socket.protocol));
    });
  });
  const client = new Client({ WebSocket });
  const hit = new Promise((resolve) => client.on("Hit", resolve));
  const closed = new Promise((resolve) => client.onClose(resolve));
  await client.connect({ websocket: `ws://127.0.0.1:${(server.address() as AddressInfo).port}` });
  client.send("Say", { text: "hi" });
  assert.deepEqual(await hit, { damage: 5 });
  assert.deepEqual(await closed, {
    code: 4100,
    reason: "subs",
    by: "server",
    retryInMs: undefined,
  });
});
