import { CloseCode } from "../wire/close.js";
import type { Link, LinkPeer, Transport, UnsharedBytes } from "./link.js";

/** The part of the standard `WebSocket` that the client uses. The `ws` package has it too. */
export interface WebSocketLike {
  binaryType: string;
  readonly bufferedAmount: number;
  send(data: UnsharedBytes): void;
  close(code?: number): void;
  addEventListener(type: "open" | "error", listener: () => void): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(
    type: "close",
    listener: (event: { code: number; reason: string }) => void,
  ): void;
}

export type WebSocketConstructor = new (url: string, protocol: string) => WebSocketLike;

export class WebSocketLink implements Link {
  readonly transport: Transport = "websocket";
  readonly #socket: WebSocketLike;

  constructor(Socket: WebSocketConstructor, url: string, peer: LinkPeer) {
    const socket = new Socket(url, "subs");
    socket.binaryType = "arraybuffer";
    socket.addEventListener("open", () => peer.opened());
    socket.addEventListener("message", ({ data }) => {
      if (typeof data === "string") return peer.malformed("the server sent a text message");
      const bytes = new Uint8Array(data as ArrayBuffer);
      if (peer.admits(bytes.length)) peer.message(bytes);
    });
    socket.addEventListener("error", () =>
      peer.ended(CloseCode.LINK_FAILED, "the WebSocket failed"),
    );
    socket.addEventListener("close", ({ code, reason }) => {
      // Any other code that matters came in a KICK; a proxy's own says nothing about the game.
      if (code === CloseCode.VERSION_MISMATCH) peer.ended(code, reason);
      else peer.ended(CloseCode.LINK_FAILED, `the WebSocket closed with code ${code}`);
    });
    this.#socket = socket;
  }

  get unsentBytes(): number {
    return this.#socket.bufferedAmount;
  }

  send(message: Uint8Array): void {
    this.#socket.send(message as UnsharedBytes);
  }

  sendDatagram(): boolean {
    return false;
  }

  close(code: number): void {
    // A browser lets a page send only 1000, and 3000 up.
    this.#socket.close(code >= 3000 ? code : CloseCode.NORMAL);
  }
}
