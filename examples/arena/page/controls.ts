import { type Client, CodecError } from "subs-client";
import { byId } from "./dom.js";
import { toWorld } from "./draw.js";
import type { Commands, Events } from "./game.js";
import type { Point, Scene } from "./scene.js";

/** Both are well within the commands' `per_second`. */
const STEER_EVERY_MS: number = 45;
const SHOOT_EVERY_MS: number = 200;

/** Turns keys, the pointer and the chat box into commands. */
export class Controls {
  readonly #client: Client<Events, Commands>;
  readonly #scene: Scene;
  readonly #keys: Set<string> = new Set();
  #pointer: Point = [innerWidth / 2, 0];
  #firing: boolean = false;
  #shotAt: number = -Infinity;
  #steeredAt: number = 0;
  #steer: Commands["Steer"] | undefined;

  constructor(client: Client<Events, Commands>, scene: Scene) {
    this.#client = client;
    this.#scene = scene;
    const box = byId<HTMLInputElement>("words");
    const steerAfresh = (): void => {
      this.#steer = undefined;
    };
    // The server stops a fighter whose link breaks, and drops what overtakes the `Join`.
    client.onReattach(steerAfresh);
    client.onEntered((entity) => entity === scene.me && steerAfresh());

    addEventListener("keydown", (event) => {
      if (event.target === box) {
        if (event.key === "Escape") box.blur();
      } else if (event.key === "Enter" && !(event.target instanceof HTMLButtonElement)) {
        event.preventDefault();
        box.focus();
      } else {
        this.#keys.add(event.code);
      }
    });
    addEventListener("keyup", (event) => this.#keys.delete(event.code));
    addEventListener("blur", () => {
      // A hidden tab has no next frame in which to stop the fighter.
      this.#keys.clear();
      this.#firing = false;
      this.#sendSteer();
    });
    addEventListener("pointermove", (event) => {
      this.#pointer = [event.clientX, event.clientY];
    });
    addEventListener("pointerup", () => {
      this.#firing = false;
    });
    byId("view").onpointerdown = (event) => {
      this.#pointer = [event.clientX, event.clientY];
      this.#firing = event.button === 0;
      this.#shoot(performance.now());
    };
    box.oninput = () => box.setCustomValidity("");
    byId("say").onsubmit = (event) => {
      event.preventDefault();
      this.#say(box);
    };
  }

  send(now: number): void {
    this.#shoot(now);
    if (now - this.#steeredAt < STEER_EVERY_MS) return;
    this.#steeredAt = now;
    this.#sendSteer();
  }

  #sendSteer(): void {
    const held = (...codes: string[]): number => Number(codes.some((code) => this.#keys.has(code)));
    const x = held("KeyD", "ArrowRight") - held("KeyA", "ArrowLeft");
    const y = held("KeyS", "ArrowDown") - held("KeyW", "ArrowUp");
    const heading = x || y ? Math.atan2(y, x) : null;
    const aim = Math.atan2(this.#pointer[1] - innerHeight / 2, this.#pointer[0] - innerWidth / 2);
    if (heading === this.#steer?.heading && aim === this.#steer.aim) return;
    if (this.#client.send("Steer", { heading, aim })) this.#steer = { heading, aim };
  }

  #shoot(now: number): void {
    const radii = this.#scene.only("Radii");
    if (!radii || !this.#firing || now - this.#shotAt < SHOOT_EVERY_MS) return;
    // A shot would wait out the break, and then land long after it was meant.
    if (this.#client.status !== "open") return;
    this.#shotAt = now;
    const [x, y] = toWorld(this.#scene, this.#pointer);
    // The codec carries only points of the world.
    const inward = Math.min(1, radii.world / Math.hypot(x, y));
    this.#client.send("Shoot", { at: [x * inward, y * inward] });
  }

  #say(box: HTMLInputElement): void {
    try {
      const text = box.value.trim();
      if (text && !this.#client.send("Say", { text })) return;
      box.value = "";
      box.blur();
    } catch (error) {
      if (!(error instanceof CodecError)) throw error;
      box.setCustomValidity(error.fault === "TooLong" ? "That is too long." : error.message);
      box.reportValidity();
    }
  }
}
