//! The last stage of a tick: turns each session's events and state into its frame.

mod arena;
mod burst;
mod context;
mod copy;
mod delivery;
mod dispatch;
mod dispatch_state;
mod fast_frames;
mod frame;
mod frame_counters;
mod noted;
mod outbox;
mod pending;
mod publisher;
mod row;
mod scratch;
mod sessions;
mod shard;
mod shard_counters;
mod snapshots;
mod threads;

pub(crate) use context::TickContext;
pub(crate) use delivery::Delivery;
pub(crate) use sessions::Sessions;
