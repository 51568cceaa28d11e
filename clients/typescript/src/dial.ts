import type { Dial } from "./connection.js";
import type { Transport } from "./link/link.js";
import { type WebSocketConstructor, WebSocketLink } from "./link/websocket.js";
import { type WebTransportConstructor, WebTransportLink } from "./link/webtransport.js";
import type { Limits, Options, Target } from "./options.js";

interface Globals {
  WebSocket?: WebSocketConstructor;
  WebTransport?: WebTransportConstructor;
}

/** The ways to reach a target from here, best first. Throws if there is none. */
export function dialsFor(
  target: Target,
  options: Options,
  limits: Limits,
  preferred: Transport,
): [Dial, ...Dial[]] {
  const { websocket, webtransport, serverCertificateHashes, token = "" } = target;
  const Socket = options.WebSocket ?? (globalThis as Globals).WebSocket;
  const Session = options.WebTransport ?? (globalThis as Globals).WebTransport;
  const dials: Dial[] = [];
  if (webtransport && Session) {
    const trust = serverCertificateHashes ? { serverCertificateHashes } : {};
    const hasWebSocket = Boolean(websocket && Socket);
    dials.push({
      open: (peer) => new WebTransportLink(new Session(webtransport, trust), peer, hasWebSocket),
      openMs: hasWebSocket && preferred === "webtransport" ? limits.fallbackMs : limits.handshakeMs,
      token,
    });
  }
  if (websocket && Socket) {
    dials.push({
      open: (peer) => new WebSocketLink(Socket, websocket, peer),
      openMs: limits.handshakeMs,
      token,
    });
  }
  if (preferred === "websocket") dials.reverse();
  const [best, ...others] = dials;
  if (best) return [best, ...others];
  if (!websocket && !webtransport) {
    throw new TypeError("the target needs a `websocket` or a `webtransport` URL");
  }
  const missing = websocket ? "WebSocket" : "WebTransport";
  throw new TypeError(`there is no global ${missing} here: pass one as the \`${missing}\` option`);
}
