import type { Client, Closed, Transport } from "subs-client";
import { addLine, byId, setText, words } from "./dom.js";
import type { Commands, Events } from "./game.js";
import type { Scene } from "./scene.js";
import { TEAMS } from "./teams.js";

type Link = Transport | "reattaching" | "offline";

const NOTICE_MS: number = 6000;
const LINK_NAMES: Record<Link, string> = {
  websocket: "WebSocket",
  webtransport: "WebTransport",
  reattaching: "reattaching",
  offline: "offline",
};

/** The panels around the view. */
export class Hud {
  readonly #client: Client<Events, Commands>;
  readonly #scene: Scene;
  #isDetached: boolean = false;
  #stalledAt: number | undefined;
  #loss: { count: number; at: number } | undefined;
  #sample: { at: number; bytes: number } = { at: 0, bytes: 0 };

  constructor(
    client: Client<Events, Commands>,
    scene: Scene,
    badge: Commands["Join"]["badge"],
    rejoin: () => void,
  ) {
    this.#client = client;
    this.#scene = scene;
    document.body.className = badge.team;
    setText("name", badge.name);

    client.onOpen(({ transport }) => {
      this.#showLink(transport);
      byId("closed").hidden = true;
      this.#sample = { at: performance.now(), bytes: client.stats.bytesReceived };
    });
    client.onDetach(() => this.#showLink("reattaching"));
    client.onReattach(({ transport }) => this.#showLink(transport));
    client.onClose((closed) => {
      this.#showLink("offline");
      showClose(closed);
    });
    client.onLost((count) => {
      this.#loss = { count, at: performance.now() };
      setText("lost", client.stats.lost);
    });
    let explosions = 0;
    client.on("Exploded", () => setText("explosions", ++explosions));
    client.on("Killed", ({ killer, victim, killer_id, victim_id }) => {
      const [winner, loser] = [words(killer.name, killer.team), words(victim.name, victim.team)];
      const mine = [killer_id, victim_id].includes(scene.me ?? -1);
      addLine("feed", 7, winner, "›", loser).classList.toggle("mine", mine);
    });
    client.on("Chat", ({ from, text }) => {
      addLine("chat", 50, words(from), " ", words(text)).scrollIntoView({ block: "nearest" });
    });

    byId("stall").onclick = () => this.#setStalled(this.#stalledAt === undefined);
    byId("kick").onclick = () => {
      this.#setStalled(false);
      client.send("KickMe", {});
    };
    byId("rejoin").onclick = () => {
      byId("rejoin").hidden = true;
      rejoin();
    };
  }

  update(now: number): void {
    const { stats, roundTripMs } = this.#client;
    setText("snapshots", stats.snapshots);
    setText("datagrams", stats.datagrams);
    setText("round-trip", roundTripMs === undefined ? "–" : `${roundTripMs.toFixed(1)} ms`);
    setText("notice", this.#notice(now));
    this.#showStates();

    const seconds = (now - this.#sample.at) / 1000;
    const everything = this.#scene.only("Cost")?.bytes_per_second;
    if (seconds < 1 || everything === undefined) return;
    const received = (stats.bytesReceived - this.#sample.bytes) / seconds;
    this.#sample = { at: now, bytes: stats.bytesReceived };
    setText("received", rate(received));
    setText("everything", `≈ ${rate(everything)}`);
    byId("share").style.width = `${(100 * received) / Math.max(1, everything)}%`;
  }

  #showLink(link: Link): void {
    this.#isDetached = link === "reattaching";
    setText("transport", LINK_NAMES[link]);
  }

  #notice(now: number): string {
    if (this.#isDetached) return "The link broke. Reattaching, while your fighter waits…";
    if (this.#stalledAt !== undefined) {
      const seconds = (Math.max(0, now - this.#stalledAt) / 1000).toFixed(1);
      return `Stalled for ${seconds} s. After about a second the server skips you, and plays on.`;
    }
    if (this.#loss && now - this.#loss.at < NOTICE_MS) {
      return `EventsLost { count: ${this.#loss.count} }. Your state and chat have caught up.`;
    }
    const { me, replica } = this.#scene;
    return me !== undefined && !replica.has(me) ? "Destroyed. Back in a moment…" : "";
  }

  #setStalled(stalled: boolean): void {
    this.#stalledAt = stalled ? performance.now() : undefined;
    setText("stall", stalled ? "Resume" : "Stall my client");
    byId("stall").ariaPressed = String(stalled);
    if (stalled) this.#client.pause();
    else this.#client.resume();
  }

  #showStates(): void {
    const scene = this.#scene;
    const [pilot, scores] = [scene.only("Pilot"), scene.only("Scores")];
    byId("health").style.width = `${scene.replica.get("Health", scene.me ?? 0)?.points ?? 0}%`;
    setText("fighters", scene.poses.size);
    if (pilot) setText("my-kills", pilot.kills);
    for (const [index, team] of TEAMS.entries())
      setText(`score-${team}`, scores?.kills[index] ?? 0);
  }
}

function showClose({ code, reason, retryInMs }: Closed): void {
  setText("code", String(code));
  setText("reason", reason);
  byId("retrying").hidden = retryInMs === undefined;
  byId("rejoin").hidden = retryInMs !== undefined;
  byId("closed").hidden = false;
}

function rate(bytesPerSecond: number): string {
  return `${(bytesPerSecond / 1000).toFixed(1)} kB/s`;
}
