import {
  type Catalog,
  CatalogError,
  type Command,
  type Field,
  type Layout,
  type Message,
  sharedName,
} from "./layout.js";

/** Throws, naming the message and the field, unless the client can talk to the server. */
export function checkCompatible(server: Catalog, client: Catalog): void {
  checkMessages("event", server.events, client.events);
  checkMessages("command", server.commands, client.commands);
  checkReplies(server.commands, client.commands);
  checkMessages("state", server.states, client.states);
  const state = sharedName(server.states, client.events);
  if (state !== undefined)
    throw new CatalogError(`event \`${state}\`: the server has it as a state`);
  const event = sharedName(server.events, client.states);
  if (event !== undefined)
    throw new CatalogError(`state \`${event}\`: the server has it as an event`);
}

function checkMessages(
  role: "event" | "command" | "state",
  server: readonly Message[],
  client: readonly Message[],
): void {
  const served = new Map(server.map((message) => [message.name, message.fields]));
  for (const { name, fields: ours } of client) {
    const theirs = served.get(name);
    if (!theirs) continue;
    const refuse = (field: Field, why: string): never => {
      throw new CatalogError(`${role} \`${name}\`, field \`${field.name}\`: ${why}`);
    };
    ours.forEach((field, index) => {
      const why = conflict(theirs[index], field);
      if (why) refuse(field, why);
    });
    const further = theirs[ours.length];
    if (further && role === "command") refuse(further, "the server needs it, the client lacks it");
  }
}

function checkReplies(server: readonly Command[], client: readonly Command[]): void {
  const served = new Map(server.map(({ name, reply }) => [name, reply]));
  for (const { name, reply: ours } of client) {
    if (!ours || !served.has(name)) continue;
    const theirs = served.get(name);
    const why = theirs ? difference(theirs, ours) : "the server has none";
    if (why) throw new CatalogError(`command \`${name}\`, its reply: ${why}`);
  }
}

function conflict(theirs: Field | undefined, ours: Field): string | undefined {
  if (!theirs) return ours.default ? undefined : "the server lacks it, and it has no default";
  if (theirs.name !== ours.name) return `the server has \`${theirs.name}\` in its place`;
  return difference(theirs.layout, ours.layout);
}

function difference(theirs: Layout, ours: Layout): string | undefined {
  const [server, client] = [describe(theirs, "server"), describe(ours, "client")];
  return server === client ? undefined : `the server has ${server}, the client has ${client}`;
}

/** Spells out a layout so that two are equal exactly when their texts are. */
function describe(layout: Layout, side: "server" | "client"): string {
  const inner = (item: Layout): string => describe(item, side);
  const record = (fields: readonly Field[]): string =>
    `{${fields.map((field) => `${JSON.stringify(field.name)}: ${inner(field.layout)}`).join(", ")}}`;
  switch (layout.kind) {
    case "bool":
    case "entity":
      return layout.kind;
    case "int":
      return `${layout.signed ? "I" : "U"}${layout.bits}`;
    case "varint":
      return `${layout.signed ? "VarInt" : "VarUInt"}(${layout.bits})`;
    case "range":
      return `Range(${layout.min}, ${layout.max})`;
    case "float":
      return `F${layout.bits}`;
    case "quant":
      return `Quant(${layout.min}, ${layout.max}, ${layout.bits})`;
    case "angle":
      return `Angle(${layout.bits})`;
    case "quat":
      return `Quat(${layout.bits})`;
    case "text":
    case "bytes":
      return `${layout.kind}(max ${layout.max})`;
    case "list":
      return `list(${inner(layout.item)}, max ${layout.max})`;
    case "array":
      return `[${inner(layout.item)}; ${layout.len}]`;
    case "option":
      return `option(${inner(layout.item)})`;
    case "tuple":
      return `(${layout.items.map(inner).join(", ")})`;
    case "struct":
      return record(layout.fields);
    case "enum":
      return `enum(${layout.variants.map(({ name, fields }) => JSON.stringify(name) + record(fields)).join(" | ")})`;
    case "unknown":
      // Naming the side makes an unknown kind equal to nothing, itself included.
      return `its own kind ${JSON.stringify(layout.name)} (${side})`;
  }
}
