import { Client, type Target } from "subs-client";
import { Controls } from "./controls.js";
import { draw } from "./draw.js";
import { type Commands, catalog, type Events, type States } from "./game.js";
import { Hud } from "./hud.js";
import { Scene } from "./scene.js";
import { TEAMS } from "./teams.js";

const query: URLSearchParams = new URLSearchParams(location.search);
const badge: Commands["Join"]["badge"] = {
  name: nameFrom(query.get("name") || `Pilot ${Math.floor(100 + Math.random() * 900)}`),
  team:
    TEAMS.find((team) => team === query.get("team")) ??
    TEAMS[Math.floor(Math.random() * TEAMS.length)] ??
    "Tide",
};

const client: Client<Events, Commands, States> = new Client({
  catalog,
  // A small inbox fills at once, so that the server soon notices the stall button.
  maxInboxBytes: 1024,
  // The server pings once a second, so a player need not stare at a dead link for long.
  silenceMs: 8000,
});
const scene: Scene = new Scene(client);
const hud: Hud = new Hud(client, scene, badge, connect);
const controls: Controls = new Controls(client, scene);

client.onOpen(() => client.send("Join", { badge }));
// A closed tab can leave QUIC open, and the fighter idling until the server gives up on it.
addEventListener("pagehide", () => client.close());
connect();
requestAnimationFrame(frame);
// For the console: try `client.stats`, or `[...scene.replica.entries("Health")]`.
Object.assign(globalThis, { client, scene });

function frame(now: number): void {
  scene.advance(now);
  controls.send(now);
  draw(scene, now);
  hud.update(now);
  requestAnimationFrame(frame);
}

function connect(): void {
  // The HUD shows why a connection failed, from `onClose`.
  client.connect(target).catch(() => {});
}

/** Asked before each attempt, since a restarted server has a new certificate. */
async function target(): Promise<Target> {
  const response = await fetch("webtransport.json");
  const { port, hash }: { port: number; hash: number[] } = await response.json();
  // QUIC does not try the next address when `localhost` first resolves to ::1.
  const host = location.hostname === "localhost" ? "127.0.0.1" : location.hostname;
  const only = query.get("transport");
  return {
    webtransport: only === "websocket" ? undefined : `https://${host}:${port}/`,
    serverCertificateHashes: [{ algorithm: "sha-256", value: Uint8Array.from(hash) }],
    websocket: only === "webtransport" ? undefined : `ws://${location.host}/play`,
  };
}

/** Cuts a name to the 24 bytes that a `Badge` carries. */
function nameFrom(text: string): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(24)).read);
}
