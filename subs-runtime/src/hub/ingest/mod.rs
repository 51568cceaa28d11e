//! The first stage of a tick: takes in what the workers captured.

mod events;
mod writes;

pub(crate) use events::Ingest;
pub(crate) use writes::WriteQueue;
