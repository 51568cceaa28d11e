//! The server's side of a connection: its handshake, then its session.

mod connection;
mod handshake;
mod liveness;
