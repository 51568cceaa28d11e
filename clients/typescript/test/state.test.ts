import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { afterEach, beforeEach, mock, test } from "node:test";
import { parseCatalog } from "../src/catalog/parse.js";
import { CloseCode, worthReconnecting } from "../src/index.js";
import * as s from "./support/script.js";
import { field, message, u8 } from "./support/script.js";
import * as w from "./support/state.js";
import { changed, entered, exited, health, record, WORLD, withStates } from "./support/state.js";

beforeEach(() => mock.timers.enable({ apis: ["setTimeout"] }));
afterEach(() => mock.timers.reset());

const bool = { kind: "bool" };
const closeOf = (log: unknown[][]) => String(log.find(([kind]) => kind === "closed"));

test("HELLO offers version 1.1 whatever the client's own catalog has", async () => {
  for (const options of [{}, { catalog: WORLD }, { catalog: s.GAME }, { catalog: withStates() }]) {
    const { client, sockets } = s.rig(options);
    void client.connect({ websocket: "ws://game" });
    await s.settle();
    sockets[0]?.fire("open");
    assert.deepEqual(sockets[0]?.heard(), [s.HELLO]);
  }
});

test("the manual's frame means what the manual says", async () => {
  const manual = readFileSync(new URL("../../../docs/wire-state.md", import.meta.url), "utf8");
  const example = /^03 e8.*/m.exec(manual)?.[0].replaceAll(" ", "") ?? "";
  const { socket, log } = await w.watching({ catalog: WORLD });
  socket.say(s.frame(999, entered(health(3, 1), record(5, [1, [1, 0]]))));
  socket.say([...Buffer.from(example, "hex")]);
  assert.deepEqual(log.slice(2), [
    ["entered", 1000, 7, { Health: { points: 0x2a }, Look: { model: 0x1e } }],
    ["Look", 1000, 5, "removed"],
    ["exited", 1000, 3, "despawned"],
  ]);
});

const BLOCKS = [
  s.block(2, [3]),
  s.block(3, [9]),
  entered(record(1, [2, []], [0, [5]])),
  changed(record(1, [0, [6]], [2, "removed"], [1, [0, 1]])),
  s.events(1, 0, 7),
  s.block(5, [0, 8]),
  exited(w.outOfView(1)),
  s.block(9, [1, 2, 3]),
];

test("a frame with every block is handed over in order, and counted", async () => {
  const { client, socket, log } = await w.watching();
  socket.say(s.frame(1001, ...BLOCKS.flatMap((block) => [block, s.block(10, [1])])));
  assert.deepEqual(log, [
    ["lost", 1001, 3],
    ["state", 1001, [9]],
    ["entered", 1001, 1, { Mine: {}, Health: { points: 5 } }],
    ["Health", 1001, 1, { points: 6 }],
    ["Mine", 1001, 1, "removed"],
    ["Look", 1001, 1, { model: 256 }],
    ["Hit", 1000, { damage: 7 }],
    ["Hit", 1001, { damage: 8 }],
    ["exited", 1001, 1, "outOfView"],
    ["complete", 1001],
  ]);
  const { entries, changes, removals, exits, events } = client.stats;
  assert.deepEqual([entries, changes, removals, exits, events], [1, 2, 1, 1, 1]);
  assert.deepEqual(socket.heard(), [s.ack(1)]);
});

test("of any two blocks, only the manual's order is taken, and only EVENTS twice", async () => {
  const emptied = BLOCKS.map(([kind = 0]) => s.block(kind, kind === 2 || kind === 4 ? [0] : []));
  for (const [i, first] of emptied.entries()) {
    for (const [j, second] of emptied.entries()) {
      const { socket, log } = await w.watching();
      socket.say(s.frame(1001, first, second));
      const legal = i < j || (i === j && first[0] === 4);
      assert.match(closeOf(log), legal ? /undefined/ : /4002.*out of place/, `${first} ${second}`);
    }
  }
});

test("the blocks of state belong in no datagram and no WELCOME", async () => {
  for (const kind of [6, 7, 8, 9]) {
    const { socket, log } = await w.watching();
    socket.say([4, ...s.le(1001, 4), ...s.block(kind, [])]);
    assert.match(closeOf(log), /4002.*out of place/);
    const greeting = [...s.welcome({ catalog: WORLD }), ...s.block(kind, [])];
    await assert.rejects(s.joined({}, greeting), { code: 4002 });
    await s.joined({ catalog: s.GAME }, greeting);
  }
});

test("a client without states ignores the four blocks, wherever they are", async () => {
  const junk = [9, 8, 7, 6, 6].map((kind) => s.block(kind, [0xff]));
  for (const rig of [await w.watching({ catalog: s.GAME }), await w.watching({}, s.GAME)]) {
    rig.socket.say(s.frame(1001, ...junk, s.events(0, 0, 1)), [4, ...s.le(1001, 4), ...w.COMPLETE]);
    assert.deepEqual(rig.log, [["Hit", 1001, { damage: 1 }]]);
  }
});

/** Each comes while entity 1 is held. */
const MALFORMED: Record<string, [RegExp, ...number[][]]> = {
  "an entry of a held entity": [/1 enters, but is already held/, entered(health(1, 0))],
  "two entries of one entity": [/2 enters, but/, entered(health(2, 0), health(2, 0))],
  "a change of an entity that is not held": [/2 changes, but is not held/, changed(health(2, 0))],
  "a removal from an entity that is not held": [/2 changes/, changed(record(2, [0, "removed"]))],
  "an exit of an entity that is not held": [/2 exits, but is not held/, exited(w.despawned(2))],
  "two exits of one entity": [/1 exits, but/, exited(w.outOfView(1), w.despawned(1))],
  "an entry of net id 0": [/0 is not a net id/, entered(health(0, 0))],
  "an exit of net id 0": [/0 is not a net id/, exited(w.despawned(0))],
  "an entry of net id 2^53": [/992 is not a net id/, entered(health(2 ** 53, 0))],
  "a change of net id 2^53": [/992 is not a net id/, changed(health(2 ** 53, 0))],
  "an exit of net id 2^53": [/992 is not a net id/, exited(w.outOfView(2 ** 53))],
  "a net id in a long form": [/shortest form/, entered([0x82, 0, 0, 0])],
  "a record with no part": [/end too soon/, entered([2])],
  "a promised part that is missing": [/end too soon/, changed([1, 1, 5])],
  "a cut state": [/state `Look`, field `model`/, changed(record(1, [1, [5]]))],
  "a cut exit": [/end too soon/, exited([0x82])],
  "a removal in an entry": [/enters with a removal/, entered(record(2, [0, "removed"]))],
  "a tag twice in an entry": [/tag 2 twice/, entered(record(2, [2, []], [0, [1]], [2, []]))],
  "a change and a removal of one tag": [
    /tag 0 twice/,
    changed(record(1, [0, [1]], [0, "removed"])),
  ],
  "a tag past the catalog": [/no state has the tag 3/, entered(record(2, [3, []]))],
  "a removal past the catalog": [/no state has the tag 3/, changed(record(1, [3, "removed"]))],
  "a tag that is 0 in 32 bits": [/no state has the tag/, changed(record(1, [2 ** 32, [1]]))],
  "a head of 64 bits": [/no state has the tag/, changed([1, ...w.varint(2n ** 64n - 1n)])],
  "a bad exit after good blocks": [
    /3 exits/,
    entered(health(2, 0)),
    s.events(0, 0, 1),
    exited([6]),
  ],
};
for (const [what, [reason, ...blocks]] of Object.entries(MALFORMED)) {
  test(`${what} is a protocol error, and none of its frame is used`, async () => {
    const { socket, log } = await w.watching();
    socket.say(s.frame(1001, entered(health(1, 9))), s.frame(1002, ...blocks));
    assert.deepEqual(log.slice(1, -1), [["exited", 1002, 1, "disconnected"]]);
    assert.match(closeOf(log), reason);
    assert.deepEqual(socket.heard().at(-1)?.slice(0, 3), [10, ...s.le(4002, 2)]);
  });
}

test("each part starts on a byte, and its spare bits are zero", async () => {
  const flags = withStates(message("A", field("on", bool)), message("B", field("on", bool)));
  const { socket, log } = await w.watching({}, flags);
  socket.say(s.frame(1001, entered(record(1, [0, [0]], [1, [1]]))));
  assert.deepEqual(log, [["entered", 1001, 1, { A: { on: false }, B: { on: true } }]]);
  socket.say(s.frame(1002, changed(record(1, [0, [2]]))));
  assert.match(closeOf(log), /4002.*state `A`: the spare bits/);
});

test("the largest net ids are exact, and an id may enter again", async () => {
  const { socket, log } = await w.watching();
  for (const id of [2 ** 53 - 1, 2 ** 53 - 2, 2 ** 49, 2 ** 48, 2 ** 31, 2 ** 53 - 1]) {
    socket.say(
      s.frame(1001, entered(health(id, 1)), changed(health(id, 2)), exited(w.despawned(id))),
    );
    assert.deepEqual(log.splice(0), [
      ["entered", 1001, id, { Health: { points: 1 } }],
      ["Health", 1001, id, { points: 2 }],
      ["exited", 1001, id, "despawned"],
    ]);
  }
});

test("a record has up to 64 parts", async () => {
  const parts = Array.from({ length: 65 }, (_, tag): w.Part => [tag, []]);
  const many = withStates(...parts.map(([tag]) => message(`S${100 + tag}`)));
  for (const block of [entered(record(2, ...parts)), changed(record(1, ...parts))]) {
    const { socket, log } = await w.watching({}, many);
    const most = record(1, ...parts.slice(1));
    socket.say(s.frame(1001, entered(most), changed(most)));
    assert.deepEqual([Object.keys(log[0]?.[3] ?? {}).length, log.length], [64, 65]);
    socket.say(s.frame(1002, block));
    assert.match(closeOf(log), /4002.*over 64 parts/);
  }
});

test("an entry past maxEntities closes for good, even if its frame has an exit", async () => {
  const { client, socket, log, replica } = await w.watching({ maxEntities: 2, retries: 5 });
  socket.say(s.frame(1001, entered(health(1, 0), health(2, 0)), exited(w.outOfView(1))));
  socket.say(s.frame(1002, entered(health(3, 0))));
  assert.deepEqual([...replica.entities()], [2, 3]);
  socket.say(s.frame(1003, entered(health(4, 0)), exited(w.outOfView(2))));
  assert.match(closeOf(log), /4015,client,.*`maxEntities`, 2/);
  assert.deepEqual(socket.heard().at(-1)?.slice(0, 3), [10, ...s.le(4015, 2)]);
  assert.deepEqual(
    [client.status, worthReconnecting(CloseCode.TOO_MANY_ENTITIES)],
    ["closed", false],
  );
  assert.throws(() => s.rig({ maxEntities: -1 }), /`maxEntities` must be/);
});

test("the default limit is 250,000 entities", async () => {
  const { client, socket, log } = await s.joined(
    {},
    s.welcome({ catalog: WORLD, maxFrame: 2 ** 21 }),
  );
  const records = Array.from({ length: 250_000 }, (_, index) => [...w.varint(index + 1), 8]);
  socket.say(s.frame(1001, s.block(6, records.flat())));
  assert.deepEqual([client.status, client.stats.entries], ["open", 250_000]);
  socket.say(s.frame(1002, entered(health(250_001, 0))));
  assert.match(closeOf(log), /4015/);
});

test("states and fields that one side lacks are skipped or filled in", async () => {
  const server = withStates(
    message("Added", field("text", { kind: "text", max: 9 })),
    message("Flag", field("on", bool), field("extra", u8), field("more", bool)),
    message("Health", field("points", u8)),
  );
  const catalog = withStates(
    message("Flag", field("on", bool)),
    message("Gone"),
    message("Health", field("points", u8), field("shield", u8, { default: true })),
  );
  const { socket, log, replica } = await w.watching({ catalog }, server);
  const added: w.Part = [0, [2, 65, 66]];
  socket.say(
    s.frame(1001, entered(record(1, added), record(2, added, [1, [0b11, 9]], [2, [7]]))),
    s.frame(1002, changed(record(1, added, [2, [8]]), record(2, [0, "removed"], [1, "removed"]))),
  );
  assert.deepEqual(log, [
    ["entered", 1001, 1, {}],
    ["entered", 1001, 2, { Flag: { on: true }, Health: { points: 7, shield: 0 } }],
    ["Health", 1002, 1, { points: 8, shield: 0 }],
    ["Flag", 1002, 2, "removed"],
  ]);
  assert.equal(replica.size, 2);
});

test("states that cannot talk fail at connect", async () => {
  const points = (layout: object) => withStates(message("Health", field("points", layout)));
  const hitAsState = { ...s.catalogOf([]), states: [message("Hit", field("damage", u8))] };
  const healthAsEvent = s.catalogOf([message("Health", field("points", u8))]);
  const cases: [object, { format: number }, RegExp][] = [
    [points(bool), points(u8), /state `Health`, field `points`: the server has bool/],
    [withStates(message("Health")), points(u8), /state `Health`, .* has no default/],
    [hitAsState, s.GAME, /event `Hit`: the server has it as a state/],
    [healthAsEvent, points(u8), /state `Health`: the server has it as an event/],
  ];
  for (const [server, catalog, reason] of cases) {
    await assert.rejects(w.watching({ catalog }, server), { code: 4004, reason });
  }
  assert.equal((await w.watching({ catalog: WORLD }, s.GAME)).client.status, "open");
});

test("a catalog's states have the rules and limits of its events", () => {
  const units = (max: number) =>
    field("all", { kind: "list", max, item: { kind: "tuple", items: [] } });
  parseCatalog(withStates(message("Say", units(256))));
  const cases: [unknown, RegExp][] = [
    [{ ...s.GAME, states: null }, /`states` must be an array/],
    [withStates(message("Mine"), message("Mine")), /used twice/],
    [withStates(message("Hit")), /`Hit` is both an event and a state/],
    [withStates(message("Mine", field("x", { ...u8, bits: 65 }))), /states\[0\].fields\[0\]/],
    [withStates(message("Mine", units(257))), /256 empty values/],
  ];
  for (const [document, why] of cases) assert.throws(() => parseCatalog(document), why);
});
