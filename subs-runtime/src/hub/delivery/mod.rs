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
use super::interest::Sight;
use super::ledger::Ledger;
use super::log::{Log, Page};
use super::routing::{MergeSpace, Nearby, Routes, Sightings};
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

/// Gives the session at `index` its one turn, in which it has `seen` these events.
#[inline(always)]
fn serve(
    round: &Round<'_>,
    slots: &mut Slots<'_>,
    index: usize,
    seen: &[u32],
    merge_space: &mut MergeSpace,
    bench: &mut Workbench,
) {
    let heard = round.routes.heard(slots.first + index, seen, merge_space);
    let (state, restless) = (round.states.of(slots.first + index), &mut slots.restless[index]);
    if heard.is_empty() && !*restless && !state.needs_attention() {
        return;
    }
    let ready = bench.arena.is_ready(index, slots.sessions);

    // The usual turn does not even look at the session: it gets this tick's events and nothing else.
    if ready
        && !*restless
        && !state.needs_attention()
        && heard.last().is_some_and(|&last| round.page.is_ordered(last))
        && let Some(bytes) = bench.arena.writer.try_plain_frame(round, heard)
    {
        bench.tally.count_fresh(round.page, heard, bytes);
        bench.arena.end_frame(index, heard.len());
    } else if let Some(Session { outbox, .. }) = &mut slots.sessions[index] {
        outbox.deliver(round, index, heard, state, ready, bench);
        *restless = !outbox.is_settled();
    }
}

/// The references are parameters so that the compiler knows that writing frames leaves them alone.
#[inline(never)]
fn serve_neighbours(
    round: &Round<'_>,
    slots: &mut Slots<'_>,
    sightings: &Sightings<'_>,
    served: &mut [bool],
    merge_space: &mut MergeSpace,
    bench: &mut Workbench,
) {
    for (index, seen) in sightings.iter() {
        served[index] = true;
        serve(round, slots, index, seen, merge_space, bench);
    }
}

impl Shard {
    pub(super) fn run(&mut self, round: &Round<'_>, mut slots: Slots<'_>) {
        let Self { nearby, merge_space, bench, served } = self;
        bench.tally.reset(round.descriptors.len());
        bench.arena.start_tick(slots.views.len());
        served.clear();
        served.resize(slots.views.len(), false);

        nearby.search(slots.views, round.routes, round.lanes, &mut |sightings| {
            serve_neighbours(round, &mut slots, &sightings, served, merge_space, bench);
        });
        let anyone_may_be_due = !round.routes.only_seen() || round.states.were_asked();
        for (index, &served) in served.iter().enumerate() {
            if (anyone_may_be_due | slots.restless[index]) && !served {
                let sees_all = slots.views[index].interest.sight == Sight::World;
                let seen = if sees_all { round.routes.visible() } else { &[] };
                serve(round, &mut slots, index, seen, merge_space, bench);
                slots.restless[index] |= sees_all;
            }
        }
        bench.arena.publish(round.tick, slots.sessions, &mut bench.tally);

        for index in bench.kicked.drain(..) {
            if let Some(Session { outbox, .. }) = &mut slots.sessions[index] {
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
