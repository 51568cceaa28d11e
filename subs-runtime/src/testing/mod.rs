//! For testing a game with no sockets, no tokio and no clock.

mod test_hub;

pub use test_hub::TestHub;
