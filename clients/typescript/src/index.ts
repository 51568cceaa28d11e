export { CatalogError } from "./catalog/layout.js";
export { Client, type Closed, type Untyped } from "./client.js";
export { CodecError } from "./codec/error.js";
export type { Welcome } from "./connection.js";
export type { Transport } from "./link/link.js";
export type { Unsubscribe } from "./listeners.js";
export type { Options, Target } from "./options.js";
export type { Stats } from "./stats.js";
export { CloseCode, ConnectError, worthReconnecting } from "./wire/close.js";
