//! The last stage of a tick: turns each session's events and state into its frame.

mod arena;
mod burst;
mod context;
mod copy;
mod dispatch;
mod dispatch_state;
mod fast_frames;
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
