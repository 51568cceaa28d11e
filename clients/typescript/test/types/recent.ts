// What a user can write only with a recent TypeScript: 5.0 has neither `WebTransport` nor generic
// typed arrays.
import { Client, type Options, type Target } from "subs-client";

new Client({ WebTransport: globalThis.WebTransport });

export function open(target: Target, Session: NonNullable<Options["WebTransport"]>) {
  const serverCertificateHashes = target.serverCertificateHashes ?? [];
  new WebTransport("https://example.com", { serverCertificateHashes });
  return new Session("https://example.com", {}).datagrams.readable;
}

export function send(socket: InstanceType<NonNullable<Options["WebSocket"]>>) {
  socket.send(new Uint8Array(new ArrayBuffer(1)));
  // @ts-expect-error: a browser sends no shared memory
  socket.send(new Uint8Array(new SharedArrayBuffer(1)));
}
