//! What a tick's delivery reads.

use crate::config::Config;
use crate::hub::log::{Log, TickEvents};
use crate::hub::replicate::{RawStates, Replication};
use crate::hub::route::Routes;
use crate::hub::world::View;
use crate::schema::Descriptor;
use crate::util::simd::Lanes;

/// What every session's delivery reads.
pub(crate) struct TickContext<'a> {
    pub tick: u64,
    pub config: &'a Config,
    pub lanes: Lanes,
    pub descriptors: &'a [Descriptor],
    pub log: &'a Log,
    /// This tick's part of the log.
    pub events: &'a TickEvents,
    /// By slot.
    pub views: &'a [View],
    pub routes: &'a Routes,
    pub raw_states: &'a RawStates,
    /// `None` if the set has no states.
    pub replication: Option<Replication<'a>>,
    pub stall_ticks: u64,
    pub has_room_for_bursts: bool,
}
