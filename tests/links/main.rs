//! Every link against the contract, and what is particular to each.

#[cfg(feature = "websocket")]
mod behind_axum;
mod contract;
mod faulty;
#[cfg(any(feature = "websocket", feature = "webtransport"))]
mod game;
#[cfg(feature = "websocket")]
mod websocket;
#[cfg(feature = "webtransport")]
mod webtransport;
