import assert from "node:assert/strict";
import { test } from "node:test";
import { generator } from "../support/random.js";
import { interop } from "../support/rust.js";
import { assertAgrees, codecsOf, parse, stringify } from "../support/vectors.js";

const SEED = Number(process.env.SEED ?? 1);
const codecs = codecsOf(JSON.parse(interop(["catalog"])));
const ROUNDS = 400;
const COUNT = ROUNDS * codecs.events.length;

test(`TypeScript agrees with ${COUNT} of Rust's random events, seed ${SEED}`, () => {
  const lines = interop(["generate", `${SEED}`, `${COUNT}`])
    .trimEnd()
    .split("\n");
  assert.equal(lines.length, COUNT);
  for (const line of lines) assertAgrees(codecs, parse(line));
});

test(`Rust agrees with ${COUNT} of TypeScript's random events, seed ${SEED}`, () => {
  const random = generator(SEED);
  const lines = codecs.events.flatMap(({ name: event, fields }) =>
    Array.from({ length: ROUNDS }, () => {
      const input = random(fields);
      const hex = codecs.encode(event, input);
      return `${stringify({ event, input, hex, decoded: codecs.decode(event, hex).fields })}\n`;
    }),
  );
  assert.match(interop(["check"], lines.join("")), new RegExp(`\\b${COUNT}\\b`));
});
