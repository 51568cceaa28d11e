import type { Reader } from "../codec/reader.js";
import type { Schema } from "../schema.js";
import { Block, blocks, isKnownBlock } from "./message.js";

/** One thing to hand to the game. */
export type Delivery = { readonly tick: number } & (
  | { readonly kind: "lost"; readonly count: number }
  | { readonly kind: "state"; readonly bytes: Uint8Array }
  | { readonly kind: "event" | "snapshot"; readonly name: string; readonly fields: unknown }
);

/** Decodes the blocks of a `TICK` or `DATAGRAM` whole, so that none of a malformed one is used. */
export function readFrame(
  body: Reader,
  tick: number,
  datagram: boolean,
  schema: Schema,
): Delivery[] {
  const deliveries: Delivery[] = [];
  const readEvents = (content: Reader, kind: "event" | "snapshot", tick: number): void => {
    while (content.remaining > 0) {
      const event = schema.readEvent(content);
      if (event) deliveries.push({ kind, tick, name: event.name, fields: event.fields });
    }
  };
  let previous: number = Block.CATALOG;
  for (const [kind, content] of blocks(body)) {
    if (!isKnownBlock(kind)) continue;
    const inOrder = kind > previous || (kind === previous && kind === Block.EVENTS);
    if (!inOrder || (datagram && kind !== Block.SNAPSHOTS)) {
      throw new Error(`a block of kind ${kind} is out of place`);
    }
    previous = kind;
    if (kind === Block.LOST) {
      deliveries.push({ kind: "lost", tick, count: Number(content.varint()) });
    } else if (kind === Block.STATE) {
      deliveries.push({ kind: "state", tick, bytes: content.bytes(content.remaining).slice() });
    } else if (kind === Block.EVENTS) {
      const age = content.varint();
      if (age > tick) throw new Error(`tick ${tick} has events of age ${age}`);
      readEvents(content, "event", tick - Number(age));
    } else {
      readEvents(content, "snapshot", tick);
    }
  }
  return deliveries;
}
