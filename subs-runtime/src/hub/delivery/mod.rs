//! The last stage of a tick: turns each session's list of events into its frame.

mod arena;
mod arrears;
mod copy;
mod farewell;
mod frame;
mod outbox;
mod sent;
mod shard;
mod snapshots;
mod tally;

pub(crate) use farewell::Farewell;
pub(super) use outbox::Outbox;
pub(super) use sent::Sent;
pub(super) use shard::Shard;
pub(crate) use snapshots::Datagrams;

use super::Config;
use super::log::{Log, Page};
use super::routing::Routes;
use super::simd::Lanes;
use super::state::States;
use crate::schema::Descriptor;
use arena::Arena;
use snapshots::Selection;
use tally::Tally;

/// A `TICK` message in a buffer of its own.
#[derive(Default)]
pub(crate) struct Frame(pub(in crate::hub) Vec<u8>);

impl Frame {
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// What every session's delivery reads.
pub(super) struct Round<'a> {
    pub tick: u64,
    pub config: &'a Config,
    pub lanes: Lanes,
    pub descriptors: &'static [Descriptor],
    pub log: &'a Log,
    /// This tick's page of the log.
    pub page: &'a Page,
    pub routes: &'a Routes,
    pub states: &'a States,
    pub stall_ticks: u64,
}

/// What every session's delivery writes.
#[derive(Default)]
struct Workbench {
    arena: Arena,
    snapshots: Selection,
    tally: Tally,
    /// Sessions that are due a farewell, which must follow their frame.
    kicked: Vec<usize>,
}
