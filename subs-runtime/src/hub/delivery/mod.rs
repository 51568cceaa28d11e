//! The last stage of a tick: turns each session's list of events into its frame.

mod arrears;
mod frame;
mod outbox;
mod snapshots;
mod tally;

pub(crate) use frame::Frame;
pub(super) use outbox::Outbox;
pub(crate) use snapshots::Datagrams;

use super::Config;
use super::ledger::Ledger;
use super::log::{Log, Page};
use super::routing::{MergeSpace, Nearby, Routes};
use super::sessions::{Session, View};
use super::state::States;
use super::stats::Traffic;
use crate::schema::Descriptor;
use snapshots::Selection;
use tally::Tally;

/// What every session's delivery reads.
pub(super) struct Round<'a> {
    pub tick: u64,
    pub config: &'a Config,
    pub descriptors: &'static [Descriptor],
    pub log: &'a Log,
    /// This tick's page of the log.
    pub page: &'a Page,
    pub routes: &'a Routes,
    pub states: &'a States,
    pub stall_ticks: u64,
}

/// Routes and delivers for one range of slots. Shards share nothing that they write, so a
/// parallel tick is the same code on several of them.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Shard {
    nearby: Nearby,
    merge_space: MergeSpace,
    snapshots: Selection,
    tally: Tally,
}

impl Shard {
    pub(super) fn run(
        &mut self,
        round: &Round<'_>,
        first_slot: usize,
        views: &[View],
        sessions: &mut [Option<Session>],
    ) {
        self.tally.reset(round);
        self.nearby.search(views, round.routes, round.config.simd);
        for (index, (view, session)) in views.iter().zip(sessions).enumerate() {
            let Some(Session { outbox, .. }) = session else {
                continue;
            };
            let (slot, nearby) = (first_slot + index, self.nearby.seen_by(index));
            let heard =
                round
                    .routes
                    .heard(slot, view.interest.sight, nearby, &mut self.merge_space);
            let state = round.states.of(slot);
            if !heard.is_empty() || outbox.needs_attention() || state.needs_attention() {
                outbox.deliver(round, heard, state, &mut self.snapshots, &mut self.tally);
            }
        }
        self.tally.settle(round.page);
    }

    /// Adds what the last `run` counted to the totals.
    pub(super) fn report(&self, traffic: &mut Traffic, ledger: &mut Ledger) {
        self.tally.report(traffic, &mut ledger.events);
    }
}
