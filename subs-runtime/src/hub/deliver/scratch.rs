//! What a shard's delivery writes.

use super::arena::Arena;
use super::shard_counters::ShardCounters;
use super::snapshots::Selection;

/// What every session's delivery writes.
#[derive(Default)]
pub(super) struct Scratch {
    pub arena: Arena,
    pub snapshots: Selection,
    pub counters: ShardCounters,
    /// Sessions that are due a burst or their final frames, which must follow this tick's.
    pub unfinished: Vec<usize>,
}
