//! The Rust client: [`ClientCore`], which does no I/O, and [`Client`], which runs one on tokio.

mod builder;
#[cfg(feature = "tcp")]
mod connection;
mod core;
#[cfg(feature = "tcp")]
mod driver;
mod inbox;
mod outbox;
mod settings;

pub use self::core::ClientCore;
pub use builder::ClientBuilder;
#[cfg(feature = "tcp")]
pub use connection::{Client, ConnectError};
pub use inbox::{ClientStats, EventsLost, Incoming};
pub use outbox::SendError;
#[cfg(feature = "webtransport-no-provider")]
pub(crate) use settings::Settings;
