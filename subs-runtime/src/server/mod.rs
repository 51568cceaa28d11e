//! The server's side of a connection: its handshake, then its session.
//!
//! A session's protocol is a [`ServerCore`](core::ServerCore), which does no I/O and reads no clock.
//! The [`driver`] runs one on a link.

mod core;
mod driver;
mod flow;
mod handshake;
mod kept;
mod liveness;
mod permit;
mod session;
mod window;
