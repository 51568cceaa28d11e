//! The links that come with subs. Each public module is exported from the crate's root.

pub mod local;
#[cfg(any(feature = "websocket", feature = "webtransport"))]
mod origins;
mod socket;
mod stream;
#[cfg(any(feature = "websocket", feature = "webtransport"))]
mod target;
pub mod tcp;
#[cfg(feature = "websocket")]
pub mod websocket;
#[cfg(feature = "webtransport")]
pub mod webtransport;

#[cfg(any(feature = "websocket", feature = "webtransport"))]
pub use origins::{InvalidOrigin, Origins};
