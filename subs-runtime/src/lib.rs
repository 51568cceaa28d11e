//! Game events, encoded once and sent to just the clients they concern.
//!
//! Derive [`NetEvent`](macro@NetEvent) on a struct and give it a route, list the events in an
//! [`EventSet`](macro@EventSet), and [`emit`](Hub::emit) them on a [`Hub`]. Each
//! [`tick`](Hub::tick) hands every session at most one frame. A slow client is skipped and told
//! what it missed; it never holds up the tick.
//!
//! | feature | adds |
//! | --- | --- |
//! | `tcp` (default) | tokio, the link traits, the TCP and in-process links, and the async client |
//! | `websocket` | the WebSocket link |
//! | `webtransport` | the WebTransport link, with datagrams |
//! | `glam`, `glam-033`, `glam-032` | the vectors and quaternions of glam 0.34, 0.33 or 0.32 (Bevy 0.19), as fields and points |
//! | `rayon` | routing and framing on several cores |
//!
//! Types of tokio 1, bytes 1, http 1, wtransport 0.7, rustls 0.23 and glam appear in its API, so a
//! new major version of one of those comes only with a new feature or a new major version of subs.

// Without a link layer, the half of the seam and the wire that serves it has no caller.
#![cfg_attr(not(feature = "tcp"), allow(dead_code, unused_imports))]

// Lets the derives, which name this crate, work in its own tests.
#[cfg(test)]
extern crate self as subs_runtime;

// Each layer knows only those before it: codec, schema, wire, hub, then link and client.
mod client;
pub mod codec;
mod hub;
#[cfg(feature = "tcp")]
pub mod link;
pub mod schema;
mod sync;
pub mod testing;
mod wire;

#[cfg(feature = "tcp")]
pub use client::{Client, ConnectError};
pub use client::{ClientBuilder, ClientCore, ClientStats, EventsLost, Incoming, SendError};
pub use codec::{EntityId, HandleMapper, NetValue};
pub use hub::seam::{Acceptor, Applicant, Port, Refusal, Shutdown};
pub use hub::stats::{CommandStats, DropCause, DropStats, EventStats, HubStats};
pub use hub::stats::{SessionStats, TickReport, Traffic};
pub use hub::{Config, ConfigError, Emitter, Hub, Input, Interest, NetId, StateBlock};
#[cfg(feature = "websocket")]
pub use link::transport::websocket;
#[cfg(feature = "webtransport")]
pub use link::transport::webtransport;
#[cfg(any(feature = "websocket", feature = "webtransport"))]
pub use link::transport::{InvalidOrigin, Origins};
#[cfg(feature = "tcp")]
pub use link::transport::{local, tcp};
#[doc(hidden)]
pub use schema::generated as __private;
pub use schema::{Contains, EventSet, Group, NetEvent, NoCommands, Point, SpaceId};
pub use schema::{append_bytes, from_bytes, to_bytes};
pub use subs_derive::{EventSet, NetEvent, NetValue};
pub use subs_derive::{broadcast, route_near, route_to_group, route_to_known};
pub use subs_derive::{route_to_owner, route_to_server, route_to_session};
pub use wire::{CloseCause, CloseCode, Closed, SessionId};

/// What most programs need: `use subs_runtime::prelude::*`.
pub mod prelude {
    #[cfg(feature = "tcp")]
    pub use crate::Client;
    pub use crate::{CloseCode, Config, Emitter, Hub, Input, Interest, Refusal, SessionId};
    pub use crate::{Contains, EventSet, NetEvent, NetValue, NoCommands};
    pub use crate::{EntityId, Group, HandleMapper, NetId, Point, SpaceId};
    pub use crate::{EventsLost, Incoming};
    pub use crate::{broadcast, route_near, route_to_group, route_to_known};
    pub use crate::{route_to_owner, route_to_server, route_to_session};
}
