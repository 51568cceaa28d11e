import assert from "node:assert/strict";
import { afterEach, beforeEach, mock, test } from "node:test";
import { numbers } from "./support/random.js";
import * as s from "./support/script.js";
import * as w from "./support/state.js";

beforeEach(() => mock.timers.enable({ apis: ["setTimeout"] }));
afterEach(() => mock.timers.reset());

const NAMES = ["Health", "Look", "Mine"];
const IDS = [1, 2, 3, 127, 128, 2 ** 32, 2 ** 53 - 1];

/** A server that changes a world at random, and describes each step truly. */
function randomWorld(below: (count: number) => number) {
  const held = new Map<number, (object | undefined)[]>();
  const record = (entity: number, states: (object | undefined)[], mayRemove: boolean) => {
    const tags = 1 + below(7);
    const parts = [0, 1, 2]
      .filter((tag) => tags & (1 << tag))
      .map((tag): w.Part => {
        const [removed, value] = [mayRemove && below(3) === 0, below(256)];
        states[tag] = removed ? undefined : [{ points: value }, { model: value }, {}][tag];
        return [tag, removed ? "removed" : [value, 0].slice(0, [1, 2, 0][tag])];
      });
    held.set(entity, states);
    return w.record(entity, ...parts);
  };
  const step = () => {
    const entries = IDS.filter((id) => !held.has(id) && below(3) === 0).map((id) =>
      record(id, [], false),
    );
    const changes = [...held]
      .filter(() => below(2) === 0)
      .map(([id, states]) => record(id, states, true));
    const exits = IDS.filter((id) => below(4) === 0 && held.delete(id)).map(w.despawned);
    return [w.entered(...entries), w.changed(...changes), w.exited(...exits), w.COMPLETE];
  };
  return { held, step };
}

test("a replica equals a random world after every frame", async () => {
  for (let seed = 1; seed <= 20; seed++) {
    const { held, step } = randomWorld(numbers(seed).below);
    const { socket, replica } = await w.watching({ catalog: w.WORLD });
    for (let tick = 1001; tick <= 1050; tick++) {
      socket.say(s.frame(tick, ...step()));
      assert.deepEqual([...replica.entities()], [...held.keys()], `seed ${seed}`);
      for (const [tag, name] of NAMES.entries()) {
        const expected = [...held].flatMap(([id, all]) =>
          all[tag] ? [[id, all[tag]] as const] : [],
        );
        assert.deepEqual(new Map(replica.entries(name)), new Map(expected), `seed ${seed}`);
      }
    }
  }
});

test("damaged frames end in one clean close, and never break the grammar", async () => {
  const codes = new Set<unknown>();
  for (let seed = 1; seed <= 2000; seed++) {
    const { below } = numbers(seed * 7919);
    const { step } = randomWorld(below);
    const { client, socket, log, replica } = await w.watching({ maxEntities: 6 });
    for (let tick = 1001; tick <= 1008; tick++) {
      const blocks = step();
      const index = below(3);
      const [kind = 0, , , , ...body] = blocks[index] ?? [];
      const noise = Array.from({ length: below(4) }, () => below(below(2) ? 12 : 256));
      const damage = below(8);
      if (damage === 0) body.splice(below(body.length + 1), below(3), ...noise);
      blocks[index] = s.block(kind, damage === 1 ? noise : body);
      const frame = s.frame(tick, ...blocks);
      if (damage === 2) frame[below(frame.length)] = below(256);
      socket.say(frame);
    }
    client.close();
    const [last, code, , reason] = log.pop() ?? [];
    assert.equal(last, "closed", `seed ${seed}`);
    // A fault in the decoder would also close with 4002, but in the engine's words.
    assert.doesNotMatch(String(reason), /undefined|Cannot|BigInt|not a function/, `seed ${seed}`);
    codes.add(code);
    const told = new Set<unknown>();
    for (const [kind, , entity] of log) {
      assert.notEqual(kind, "closed", `seed ${seed}`);
      if (kind === "entered")
        assert.ok(!told.has(entity) && told.add(entity).size <= 6, `seed ${seed}`);
      if (kind === "exited") assert.ok(told.delete(entity), `seed ${seed}`);
      if (NAMES.includes(kind as string)) assert.ok(told.has(entity), `seed ${seed}`);
    }
    assert.deepEqual([told.size, replica.size], [0, 0], `seed ${seed}`);
  }
  assert.deepEqual([...codes].sort(), [1000, 4002, 4015]);
});
