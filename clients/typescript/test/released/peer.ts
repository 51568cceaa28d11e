// Runs play.ts in Chromium, on the client whose sources are in PACKAGE. `peer serve` starts it:
//   CATALOG=json peer.ts PACKAGE websocket|webtransport ADDRESS HASH
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { startChromium } from "../support/arena.js";

const [folder = "", link, address, hash = ""] = process.argv.slice(2);
const catalog = process.env.CATALOG;
const digest = hash.split(":").map((byte) => Number.parseInt(byte, 16));
const target =
  link === "websocket"
    ? `{ websocket: "ws://${address}" }`
    : `{ webtransport: "https://${address}",
         serverCertificateHashes: [{ algorithm: "sha-256", value: Uint8Array.of(${digest}) }] }`;
const contents = `
  import { Client } from ${JSON.stringify(join(folder, "src/index.ts"))};
  import { play } from "./play.js";
  globalThis.play = () => play(() => new Client({ catalog: ${catalog}, retries: 0 }), ${target});`;
const { outputFiles } = buildSync({
  stdin: { contents, resolveDir: import.meta.dirname },
  bundle: true,
  target: "es2022",
  write: false,
});

// WebTransport needs a secure context, which a page from loopback is.
const site = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
await once(site, "listening");
const browser = await startChromium();
try {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}`);
  await page.addScriptTag({ content: outputFiles.map((file) => file.text).join("") });
  await page.evaluate("play()");
} finally {
  await browser.close();
  site.close();
}
