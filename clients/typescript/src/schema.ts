import { checkCompatible } from "./catalog/compatibility.js";
import type { Catalog, Field, Message } from "./catalog/layout.js";
import type { Codec } from "./codec/codec.js";
import { struct } from "./codec/compile.js";
import { inMessage } from "./codec/error.js";
import type { Reader } from "./codec/reader.js";
import { Writer } from "./codec/writer.js";

interface EventPlan {
  readonly name: string;
  /** Reads all the server's fields; gives the client's, or nothing if it lacks the event. */
  read(reader: Reader): object | undefined;
}

/** The server's messages, as a client with its own catalog reads and writes them. */
export class Schema {
  readonly #events: readonly EventPlan[];
  readonly #commands: ReadonlyMap<string, { tag: number; codec: Codec }>;

  /** Throws a `CatalogError` if the two cannot talk. */
  constructor(server: Catalog, client: Catalog) {
    if (client !== server) checkCompatible(server, client);
    const events = new Map(client.events.map(({ name, fields }) => [name, fields]));
    this.#events = server.events.map((event) => planEvent(event, events.get(event.name)));
    // Only a command that the client declares has been checked against the server's.
    const declared = new Set(client.commands.map(({ name }) => name));
    this.#commands = new Map(
      server.commands.flatMap(({ name, fields }, tag) =>
        declared.has(name) ? [[name, { tag, codec: struct(fields) }]] : [],
      ),
    );
  }

  /** Reads a tag and its fields. Gives nothing for an event that the client lacks. */
  readEvent(reader: Reader): { name: string; fields: object } | undefined {
    const tag = reader.varint();
    const plan = this.#events[Number(tag)];
    if (!plan) throw new Error(`no event has the tag ${tag}`);
    try {
      const fields = plan.read(reader);
      reader.closeByte();
      return fields && { name: plan.name, fields };
    } catch (error) {
      throw inMessage(error, "event", plan.name);
    }
  }

  /** Writes a tag and its fields. */
  writeCommand(name: string, fields: unknown): Uint8Array {
    const command = this.#commands.get(name);
    if (!command) throw new RangeError(`the server and the client share no command \`${name}\``);
    const writer = new Writer();
    writer.varint(command.tag);
    try {
      command.codec.write(writer, fields);
    } catch (error) {
      throw inMessage(error, "command", name);
    }
    return writer.finish();
  }
}

function planEvent({ name, fields: theirs }: Message, ours?: readonly Field[]): EventPlan {
  const known = ours?.length ?? 0;
  const shared = struct(theirs.slice(0, known));
  if (ours && known === theirs.length) return { name, read: shared.read };
  const skipped = struct(theirs.slice(known));
  const defaulted = struct(ours?.slice(theirs.length) ?? []);
  return {
    name,
    read(reader) {
      const fields = shared.read(reader);
      skipped.read(reader);
      return ours && { ...fields, ...defaulted.zero() };
    },
  };
}
