// A user's program. test/rust/package.test.ts compiles it beside the module that Rust writes.
import { Client, CloseCode } from "subs-client";
import { type Commands, catalog, type Events } from "./game.js";

const client = new Client<Events, Commands>({ catalog, WebSocket: globalThis.WebSocket });
client.on("Packed", (packed, tick) => packed.twelve.toFixed() + packed.text.length + tick);
client.on("Unsigned64", ({ value }) => value + 1n);
client.on("DataEnum", ({ value }) => value.kind === "Gold" && value.value.amount + 1);
client.onClose(({ code, retryInMs }) => code + (retryInMs ?? 0));
client.send("PlainEnum", { value: "Ice" });
client.send("Empty", {});
new Client().on("Anything", (event) => event.atAll);
console.log(client.status, CloseCode.KICKED);

export async function connect(hash: number[], certificate: ArrayBuffer) {
  await client.connect({
    webtransport: "https://example.com",
    serverCertificateHashes: [
      { algorithm: "sha-256", value: Uint8Array.from(hash) },
      { algorithm: "sha-256", value: await crypto.subtle.digest("SHA-256", certificate) },
    ],
    token: new TextEncoder().encode("secret"),
  });
}

export function mistakes() {
  // @ts-expect-error: there is no such event
  client.on("Packde", () => {});
  // @ts-expect-error: notifications have methods of their own
  client.on("close", () => {});
  // @ts-expect-error: there is no such field
  client.on("Packed", (packed) => packed.thirteen);
  // @ts-expect-error: 64 bits are a bigint
  client.on("Unsigned64", ({ value }) => value + 1);
  // @ts-expect-error: an option may be null
  client.on("Optional", ({ value }) => value.toFixed());
  // @ts-expect-error: there is no such command
  client.send("Fly", {});
  // @ts-expect-error: a field is missing
  client.send("Flag", {});
  // @ts-expect-error: there is no such variant
  client.send("PlainEnum", { value: "Earth" });
  // @ts-expect-error: types need the catalog that checks them
  new Client<Events, Commands>({});
}
