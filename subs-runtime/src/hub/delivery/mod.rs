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
use super::routing::{Audience, MergeSpace, Nearby, Routes};
use super::sessions::{Session, Slots};
use super::simd::Lanes;
use super::state::{State, States};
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

/// Gives each session of a shard its one turn.
struct Turns<'a, 'slots> {
    round: &'a Round<'a>,
    slots: Slots<'slots>,
    merge_space: &'a mut MergeSpace,
    bench: &'a mut Workbench,
    served: &'a mut [bool],
}

impl Audience for Turns<'_, '_> {
    #[inline(always)]
    fn serve(&mut self, index: usize, seen: &[u32]) {
        self.served[index] = true;
        let (round, slot) = (self.round, self.slots.first + index);
        let heard = round.routes.heard(slot, seen, self.merge_space);
        let (state, restless) = (round.states.of(slot), &mut self.slots.restless[index]);
        if heard.is_empty() && !*restless && !state.needs_attention() {
            return;
        }
        let Workbench { arena, tally, .. } = &mut *self.bench;
        let ready = arena.is_ready(index, self.slots.sessions);

        // The usual turn does not even look at the session: it gets this tick's events and nothing else.
        if ready
            && !*restless
            && matches!(state, State::NotAsked | State::Written([]))
            && heard
                .last()
                .is_some_and(|&last| round.page.is_ordered(last))
            && let Some(bytes) = arena.writer.try_plain_frame(
                round.lanes,
                round.tick,
                round.page,
                heard,
                round.config.max_frame_bytes,
            )
        {
            tally.count_fresh(round.page, heard, bytes);
            arena.end_frame(index, heard.len());
        } else if let Some(Session { outbox, .. }) = &mut self.slots.sessions[index] {
            outbox.deliver(round, index, heard, state, ready, self.bench);
            *restless = !outbox.is_settled();
        }
    }
}

impl Turns<'_, '_> {
    /// Serves those who have no candidates in a cell.
    fn serve_the_rest(&mut self) {
        let anyone_may_be_due = !self.round.routes.only_seen() || self.round.states.were_asked();
        for index in 0..self.served.len() {
            if !self.served[index] & (anyone_may_be_due | self.slots.restless[index]) {
                let sees_all = self.slots.views[index].interest.sight == Sight::World;
                self.serve(
                    index,
                    if sees_all {
                        self.round.routes.visible()
                    } else {
                        &[]
                    },
                );
                self.slots.restless[index] |= sees_all;
            }
        }
    }
}

impl Shard {
    pub(super) fn run(&mut self, round: &Round<'_>, slots: Slots<'_>) {
        let Self {
            nearby,
            merge_space,
            bench,
            served,
        } = self;
        bench.tally.reset(round.descriptors.len());
        bench.arena.start_tick(slots.views.len());
        served.clear();
        served.resize(slots.views.len(), false);

        let views = slots.views;
        let mut turns = Turns {
            round,
            slots,
            merge_space,
            bench,
            served,
        };
        nearby.search(views, round.routes, round.lanes, &mut turns);
        turns.serve_the_rest();
        let sessions = turns.slots.sessions;
        bench.arena.publish(round.tick, sessions, &mut bench.tally);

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
