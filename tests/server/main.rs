//! A server among slow, broken and rude peers. Most tests script the peer, on tokio's paused clock.

mod acknowledging;
mod admission;
mod close_race;
mod closing;
mod commands;
mod config;
mod datagrams;
mod harness;
mod inbound_limits;
mod observing;
mod outbound_limits;
mod pitfalls;
mod shutdown;
mod tls;
