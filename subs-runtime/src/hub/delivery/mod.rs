//! The last stage of a tick: turns each session's list of events into its frame.

mod arena;
mod arrears;
mod frame;
mod outbox;
mod snapshots;
mod tally;

pub(super) use outbox::Outbox;
pub(crate) use snapshots::Datagrams;

use super::Config;
use super::ledger::Ledger;
use super::log::{Log, Page};
use super::routing::{MergeSpace, Nearby, Routes};
use super::sessions::{Session, Slots};
use super::simd::Lanes;
use super::state::States;
use super::stats::Traffic;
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

/// Routes and delivers for one range of slots. Shards share nothing that they write, so a
/// parallel tick is the same code on several of them.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Shard {
    nearby: Nearby,
    merge_space: MergeSpace,
    bench: Workbench,
    /// Which sessions have had their turn.
    served: Vec<bool>,
}

impl Shard {
    pub(super) fn run(&mut self, round: &Round<'_>, slots: Slots<'_>) {
        let Self {
            nearby,
            merge_space,
            bench,
            served,
        } = self;
        let Slots {
            first,
            views,
            sessions,
            restless,
        } = slots;
        bench.tally.reset(round.descriptors.len());
        bench.arena.start_tick(sessions.len());
        served.clear();
        served.resize(sessions.len(), false);

        let base = sessions.as_ptr();
        let mut serve = {
            #[inline(always)]
            |index: usize, seen: &[u32]| {
                let heard = round.routes.heard(first + index, seen, merge_space);
                let state = round.states.of(first + index);
                if (!heard.is_empty() || restless[index] || state.needs_attention())
                    && let Some(Session { outbox, .. }) = &mut sessions[index]
                {
                    outbox.deliver(round, index, heard, state, bench);
                    restless[index] = outbox.needs_attention();
                }
            }
        };
        // Neighbours go one after another, so the events that they share stay in the cache.
        nearby.search(
            views,
            round.routes,
            round.lanes,
            #[inline(always)]
            |index, seen, upcoming| {
                round.lanes.prefetch(base.wrapping_add(upcoming));
                served[index] = true;
                serve(index, seen);
            },
        );
        for (index, (view, &served)) in views.iter().zip(&*served).enumerate() {
            if !served {
                serve(index, round.routes.seen_from_anywhere(view.interest.sight));
            }
        }
        bench.arena.publish(sessions);

        for index in bench.kicked.drain(..) {
            if let Some(Session { outbox, .. }) = &mut sessions[index] {
                outbox.bid_farewell(round, &mut bench.tally);
            }
        }
        bench.tally.settle(round.page);
    }

    /// Takes back the frames of the last `run`. Every shard must have before any runs again.
    pub(super) fn reclaim(&mut self) {
        self.bench.arena.reclaim();
    }

    /// Adds what the last `run` counted to the totals.
    pub(super) fn report(&self, traffic: &mut Traffic, ledger: &mut Ledger) {
        self.bench.tally.report(traffic, &mut ledger.events);
    }
}
