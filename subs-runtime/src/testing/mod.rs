//! For testing a game with no sockets, no tokio and no clock, and for testing a link of your own.

#[cfg(feature = "tcp")]
mod contract;
mod game_ids;
mod test_client;
mod test_hub;
mod test_link;

#[cfg(feature = "tcp")]
pub use contract::{LinkFault, check_link};
pub use test_hub::{TestHub, TestRequest};
