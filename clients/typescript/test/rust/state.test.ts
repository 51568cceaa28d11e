// Typed state, from a real hub over a real WebSocket.
import assert from "node:assert/strict";
import { test } from "node:test";
import { catalog, openStage, step, type Viewer } from "../support/stage.js";

const LIMIT = { timeout: 60_000 };
const SEED = Number(process.env.SEED ?? 1);

const watch = (x: number) => step("Watch", { at: [x, 0], radius: 100 });
const move = (who: number, x: number) => step("Move", { who, at: [x, 0] });
const body = (who: number, x: number) => ({ who, at: [x, 0] });

test(
  "an entity enters, changes, loses a state, and exits for each cause",
  LIMIT,
  async (context) => {
    const { join, run } = await openStage(context);
    const ada = await join();
    await run(ada, watch(0), move(1, 10), step("Name", { who: 1, text: "Ogre é🎲" }), move(2, 500));
    const Title = { text: "Ogre é🎲" };
    assert.deepEqual(ada.told(), [["entered", 1, { Body: body(1, 10), Title }], ["complete"]]);
    assert.deepEqual(ada.holdings(), new Map([[1, { Body: body(1, 10), Title }]]));

    await run(ada, move(1, 10), move(2, 600));
    assert.deepEqual(ada.told(), [], "an equal state and an unseen change send nothing");
    await run(ada, move(1, 20));
    assert.deepEqual(ada.told(), [["changed", 1, "Body", body(1, 20)]]);
    await run(ada, step("Unname", { who: 1 }));
    assert.deepEqual(ada.told(), [["removed", 1, "Title"]]);
    assert.deepEqual(ada.holdings(), new Map([[1, { Body: body(1, 20) }]]));

    await run(ada, move(1, 101), move(2, 100));
    assert.deepEqual(ada.told(), [
      ["entered", 2, { Body: body(2, 100) }],
      ["exited", 1, "outOfView"],
    ]);
    await run(ada, step("Strike", { who: 2, damage: 9 }), step("Despawn", { who: 2 }));
    assert.deepEqual(ada.told(), [
      ["hit", 2, true],
      ["exited", 2, "despawned"],
    ]);
    await run(ada, step("Despawn", { who: 1 }));
    assert.deepEqual(ada.told(), [], "nothing is said of an entity that is not held");
    assert.equal(ada.replica.size, 0);
    const { entries, changes, removals, exits } = ada.client.stats;
    assert.deepEqual([entries, changes, removals, exits], [2, 1, 1, 2]);
  },
);

test("an id used again in one tick is another entity", LIMIT, async (context) => {
  const { join, run } = await openStage(context);
  const ada = await join();
  await run(ada, watch(0), move(1, 10), step("Name", { who: 1, text: "first" }));
  const first = ada.netId(1);
  ada.told();
  await run(ada, step("Despawn", { who: 1 }), move(1, 20));
  assert.deepEqual(ada.told(), [
    ["entered", 1, { Body: body(1, 20) }],
    ["exited", 1, "despawned"],
  ]);
  assert.deepEqual([...ada.replica.entities()], [ada.netId(1)]);
  assert.notEqual(ada.netId(1), first);
});

test("private state reaches the owner alone, and follows the ownership", LIMIT, async (context) => {
  const { join, run } = await openStage(context);
  const [ada, bo] = [await join(), await join()];
  const Gold = { amount: 2n ** 64n - 1n };
  await run(bo, watch(0));
  await run(
    ada,
    watch(0),
    move(1, 10),
    step("Claim", { who: 1 }),
    step("Pay", { who: 1, ...Gold }),
  );
  const [open, all] = [{ Body: body(1, 10) }, { Body: body(1, 10), Gold, Mine: {} }];
  assert.deepEqual(ada.told(), [["entered", 1, all], ["complete"]]);
  assert.deepEqual(bo.told(), [["complete"], ["entered", 1, open]]);

  await run(bo, step("Claim", { who: 1 }));
  assert.deepEqual(ada.told().sort(), [
    ["removed", 1, "Gold"],
    ["removed", 1, "Mine"],
  ]);
  assert.deepEqual(bo.told().sort(), [
    ["changed", 1, "Gold", Gold],
    ["changed", 1, "Mine", {}],
  ]);
  assert.deepEqual([ada.holdings().get(1), bo.holdings().get(1)], [open, all]);

  await run(bo, step("Hide", { who: 1, hidden: true }));
  assert.deepEqual([ada.told(), bo.told()], [[["exited", 1, "outOfView"]], []]);
});

test("a group's state comes and goes with membership", LIMIT, async (context) => {
  const { join, run } = await openStage(context);
  const ada = await join();
  await run(ada, watch(0), move(1, 10), move(2, 20), step("Plot", { who: 1, team: 7, target: 2 }));
  assert.deepEqual(ada.holdings().get(1), { Body: body(1, 10) });
  ada.told();
  await run(ada, step("Enlist", { team: 7, member: true }));
  assert.deepEqual(ada.told(), [["changed", 1, "Plan", { team: { 0: 7 }, target: ada.netId(2) }]]);
  await run(ada, step("Enlist", { team: 7, member: false }));
  assert.deepEqual(ada.told(), [["removed", 1, "Plan"]]);
});

test("under a budget, the view completes after its last entry", LIMIT, async (context) => {
  const { join, run } = await openStage(context, 80);
  const ada = await join();
  const crowd = Array.from({ length: 60 }, (_, who) => who);
  await run(ada, ...crowd.map((who) => move(who, 60 - who)));
  const ticks = new Set<number>();
  ada.client.onEntered((_entity, _states, tick) => ticks.add(tick));
  const held = new Promise((resolve) => ada.client.onViewComplete(() => resolve(ada.replica.size)));
  await run(ada, watch(0));
  assert.equal(await held, crowd.length);
  assert.ok(ticks.size >= 8, `${ticks.size} frames`);
  assert.deepEqual(ada.told().at(-1), ["complete"]);
});

test(
  "a client needs no catalog, and steps over a state that its own lacks",
  LIMIT,
  async (context) => {
    const { join, run } = await openStage(context);
    const only = (...names: string[]) => ({
      ...catalog,
      states: catalog.states.filter(({ name }: { name: string }) => names.includes(name)),
    });
    const untyped = await join({});
    const [older, oldest] = [
      await join({ catalog: only("Body") }),
      await join({ catalog: only() }),
    ];
    await run(untyped, move(1, 10), step("Name", { who: 1, text: "Ogre" }));
    for (const viewer of [untyped, older, oldest]) await run(viewer, watch(0));
    await run(untyped, step("Unname", { who: 1 }));
    assert.deepEqual(untyped.told(), [
      ["entered", 1, { Body: body(1, 10), Title: { text: "Ogre" } }],
      ["complete"],
      ["removed", 1, "Title"],
    ]);
    assert.deepEqual(older.told(), [["entered", 1, { Body: body(1, 10) }], ["complete"]]);
    assert.deepEqual(oldest.told(), []);
  },
);

test("when the server ends, every entity exits as disconnected", LIMIT, async (context) => {
  const { join, run, stop } = await openStage(context);
  const ada = await join();
  await run(ada, watch(0), move(1, 10));
  ada.told();
  const closed = new Promise((resolve) => ada.client.onClose(({ code }) => resolve(code)));
  await stop();
  assert.equal(await closed, 4000);
  assert.deepEqual(ada.told(), [["exited", 1, "disconnected"]]);
  assert.equal(ada.replica.size, 0);
});

test(
  `prompt, skipped and late replicas all equal a model, seed ${SEED}`,
  LIMIT,
  async (context) => {
    const { join, run, pause } = await openStage(context);
    const [prompt, slow] = [await join(), await join({ catalog, maxInboxBytes: 1 })];
    for (const viewer of [prompt, slow]) await run(viewer, watch(0));

    let state = SEED;
    const below = (bound: number) => {
      state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
      return Math.floor((state / 2 ** 32) * bound);
    };
    const world = new Map<number, { Body: ReturnType<typeof body>; Title?: { text: string } }>();
    const randomStep = () => {
      const [who, x, choice] = [below(30), below(200), below(6)];
      const entity = world.get(who);
      if (!entity || choice < 3) {
        world.set(who, { ...entity, Body: body(who, x) });
        return move(who, x);
      }
      if (choice === 3) {
        entity.Title = { text: `${x}` };
        return step("Name", { who, ...entity.Title });
      }
      if (choice === 4) delete entity.Title;
      else world.delete(who);
      return step(choice === 4 ? "Unname" : "Despawn", { who });
    };
    const assertRight = (viewer: Viewer) => {
      const near = [...world].filter(([, { Body }]) => Math.hypot(...Body.at) <= 100);
      assert.deepEqual(viewer.holdings(), new Map(near));
      assert.equal(viewer.replica.size, near.length);
    };

    for (let round = 0; round < 3; round++) {
      const resume = pause(slow);
      for (let script = 0; script < 60; script++) {
        await run(prompt, ...Array.from({ length: 8 }, randomStep));
        assertRight(prompt);
      }
      await resume();
      assertRight(slow);
    }
    assert.ok(slow.client.stats.changes < prompt.client.stats.changes, "it was never skipped");
    const late = await join();
    await run(late, watch(0));
    assertRight(late);
  },
);
