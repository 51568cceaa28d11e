import { checkCompatible } from "./catalog/compatibility.js";
import type { Catalog, Field, Message } from "./catalog/layout.js";
import type { Codec } from "./codec/codec.js";
import { struct } from "./codec/compile.js";
import { inMessage } from "./codec/error.js";
import type { Reader } from "./codec/reader.js";
import { Writer } from "./codec/writer.js";

type Role = "event" | "state";

interface Decoded {
  readonly name: string;
  readonly fields: object;
}

/** How to read one of the server's events or states. */
interface Plan {
  readonly role: Role;
  readonly name: string;
  /** Whether the client has it too. */
  readonly known: boolean;
  /** Reads all the server's fields; gives the client's, or nothing if it lacks the message. */
  read(reader: Reader): object | undefined;
}

/** The server's messages, as a client with its own catalog reads and writes them. */
export class Schema {
  /** Whether the client's catalog has states. */
  readonly hasStates: boolean;
  readonly #events: readonly Plan[];
  readonly #states: readonly Plan[];
  readonly #commands: ReadonlyMap<string, { tag: number; codec: Codec }>;

  /** Throws a `CatalogError` if the two cannot talk. */
  constructor(server: Catalog, client: Catalog) {
    if (client !== server) checkCompatible(server, client);
    this.hasStates = client.states.length > 0;
    this.#events = planAll("event", server.events, client.events);
    this.#states = planAll("state", server.states, client.states);
    // Only a command that the client declares has been checked against the server's.
    const declared = new Set(client.commands.map(({ name }) => name));
    this.#commands = new Map(
      server.commands.flatMap(({ name, fields }, tag) =>
        declared.has(name) ? [[name, { tag, codec: struct(fields) }]] : [],
      ),
    );
  }

  /** Reads a tag and its fields. Gives nothing for an event that the client lacks. */
  readEvent(reader: Reader): Decoded | undefined {
    return decode(planOf(this.#events, "event", reader.varint()), reader);
  }

  /** Reads a state's fields. Gives nothing for a state that the client lacks. */
  readState(tag: number, reader: Reader): Decoded | undefined {
    return decode(planOf(this.#states, "state", tag), reader);
  }

  /** Gives nothing for a state that the client lacks. */
  stateName(tag: number): string | undefined {
    const { name, known } = planOf(this.#states, "state", tag);
    return known ? name : undefined;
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

function planOf(plans: readonly Plan[], role: Role, tag: number | bigint): Plan {
  const plan = plans[Number(tag)];
  if (!plan) throw new Error(`no ${role} has the tag ${tag}`);
  return plan;
}

function decode({ role, name, read }: Plan, reader: Reader): Decoded | undefined {
  try {
    const fields = read(reader);
    reader.closeByte();
    return fields && { name, fields };
  } catch (error) {
    throw inMessage(error, role, name);
  }
}

function planAll(role: Role, server: readonly Message[], client: readonly Message[]): Plan[] {
  const ours = new Map(client.map(({ name, fields }) => [name, fields]));
  return server.map(({ name, fields }) => ({
    role,
    name,
    known: ours.has(name),
    read: fieldsReader(fields, ours.get(name)),
  }));
}

function fieldsReader(theirs: readonly Field[], ours?: readonly Field[]): Plan["read"] {
  const known = ours?.length ?? 0;
  const shared = struct(theirs.slice(0, known));
  if (ours && known === theirs.length) return shared.read;
  const skipped = struct(theirs.slice(known));
  const defaulted = struct(ours?.slice(theirs.length) ?? []);
  return (reader) => {
    const fields = shared.read(reader);
    skipped.read(reader);
    return ours && { ...fields, ...defaulted.zero() };
  };
}
