//! The WebSocket link, on a listener of its own or behind your HTTP server.
//!
//! For the first, call [`listen`], or [`listen_with`] for `wss`. For the second,
//! [`tune`](super::tcp::tune) each socket, [`respond`] to the request, and make a [`link`] of the
//! upgraded connection.

mod client;
mod framing;
mod head;
mod header;
#[cfg(feature = "__internals")]
mod internals;
mod overhead;
mod receiver;
mod sender;
mod server;
mod upgrade;

pub use client::open;
#[cfg(feature = "__internals")]
pub use internals::accept;
pub use server::{link, listen, listen_with};
pub use tungstenite::http;
pub use upgrade::{Rejection, respond};
