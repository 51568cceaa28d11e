//! Game events, encoded once and sent to just the clients they concern.

pub mod codec;
pub mod schema;
