//! The first stage of a tick: takes in what the workers captured.

mod events;

pub(crate) use events::Ingest;
