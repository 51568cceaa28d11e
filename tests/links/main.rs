//! Every link against the contract, and what is particular to each.

#[cfg(feature = "websocket")]
mod behind_axum;
#[cfg(feature = "webtransport")]
mod certificates;
mod contract;
#[cfg(target_os = "linux")]
mod dual_stack;
mod faulty;
#[cfg(any(feature = "websocket", feature = "webtransport"))]
mod game;
#[cfg(feature = "webtransport")]
mod idle_timeout;
#[cfg(target_os = "linux")]
mod kernel_buffers;
mod partial_writes;
mod slow;
mod spikes;
#[cfg(feature = "websocket")]
mod upgrade;
#[cfg(feature = "websocket")]
mod websocket;
#[cfg(feature = "webtransport")]
mod webtransport;
