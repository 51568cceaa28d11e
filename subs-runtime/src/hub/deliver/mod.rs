//! The last stage of a tick: turns each session's list of events into its frame.

mod arena;
mod context;
mod copy;
mod frame;
mod frame_counters;
mod outbox;
mod pending;
mod row;
mod scratch;
mod sessions;
mod shard;
mod shard_counters;
mod snapshots;

pub(crate) use context::TickContext;
pub(crate) use sessions::{Sessions, Slots};
pub(crate) use shard::Shard;
