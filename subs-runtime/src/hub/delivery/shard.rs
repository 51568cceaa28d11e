//! Gives each session in a range of slots its one turn in a tick.

use super::frame::PlainFrames;
use super::{Round, Workbench};
use crate::hub::interest::Sight;
use crate::hub::ledger::Ledger;
use crate::hub::routing::{MergeSpace, Nearby};
use crate::hub::seam::{SEATS, bit, seats};
use crate::hub::sessions::{Row, Session, Slots};
use crate::hub::stats::Traffic;

/// Routes and delivers for one range of slots. Shards share nothing that they write, so a
/// parallel tick is the same code on several of them.
#[derive(Default)]
#[repr(align(128))]
pub(in crate::hub) struct Shard {
    nearby: Nearby,
    turns: Turns,
}

#[derive(Default)]
struct Turns {
    rows: Vec<RowTurns>,
    merge_space: MergeSpace,
    bench: Workbench,
}

/// What one row of slots needs in this tick, as masks.
#[derive(Clone, Copy)]
struct RowTurns {
    /// They can take a frame, and get this tick's events and nothing else, so their sessions need
    /// not be looked at.
    plain: u64,
    /// They have had no turn yet, and need one even if they see nothing.
    due: u64,
}

impl RowTurns {
    fn new(round: &Round<'_>, row: &Row, first_slot: usize) -> Self {
        let ready = row.shelf.as_ref().map_or(0, |shelf| shelf.ready());
        let special = row.restless | round.states.needing_attention(first_slot);
        let due = if round.routes.only_seen() { special } else { u64::MAX };
        Self { plain: ready & !special, due: due & row.occupied }
    }
}

impl Shard {
    pub(in crate::hub) fn run(&mut self, round: &Round<'_>, mut slots: Slots<'_>) {
        let Self { nearby, turns } = self;
        turns.start(round, &slots);
        nearby.search(slots.views, round.routes, round.lanes, &mut |sightings| {
            turns.give(round, &mut slots, sightings.iter());
        });
        turns.give_the_rest(round, &mut slots);

        let Workbench { arena, tally, kicked, .. } = &mut turns.bench;
        tally.add(&arena.publish(round.tick, &mut slots).traffic());
        for index in kicked.drain(..) {
            if let Some(Session { outbox, .. }) = &mut slots.sessions[index] {
                outbox.bid_farewell(round, tally);
            }
        }
        tally.settle(round.page);
    }

    /// Takes back the frames of the last `run`. Every shard must have before any runs again.
    pub(in crate::hub) fn reclaim(&mut self) {
        self.turns.bench.arena.reclaim();
    }

    /// Adds what the last `run` counted to the totals.
    pub(in crate::hub) fn report(&self, traffic: &mut Traffic, ledger: &mut Ledger) {
        self.turns.bench.tally.report(traffic, &mut ledger.events);
    }
}

impl Turns {
    fn start(&mut self, round: &Round<'_>, slots: &Slots<'_>) {
        self.bench.tally.reset(round.descriptors.len());
        self.bench.arena.start_tick(slots);
        self.rows.clear();
        let rows = slots.rows.iter().zip((slots.first..).step_by(SEATS));
        self.rows.extend(rows.map(|(row, first_slot)| RowTurns::new(round, row, first_slot)));
    }

    /// Gives a turn to each session, which is named by its position and has seen some events.
    #[inline(never)]
    fn give<'a>(
        &mut self,
        round: &Round<'_>,
        slots: &mut Slots<'_>,
        sessions: impl Iterator<Item = (usize, &'a [u32])>,
    ) {
        let Self { rows, merge_space, bench } = self;
        round.lanes.run(
            #[inline(always)]
            |wide| {
                let (plain, routes, first) = (PlainFrames::new(round), round.routes, slots.first);
                for (index, seen) in sessions {
                    let heard = routes.heard(first + index, seen, merge_space);
                    let row = &mut rows[index / SEATS];
                    row.due &= !bit(index);
                    if row.plain & bit(index) != 0 {
                        if heard.is_empty() {
                            continue;
                        }
                        if let Some(bytes) = plain.try_write(wide, heard, &mut bench.arena.writer) {
                            bench.arena.end_frame(index, heard.len());
                            bench.tally.count_fresh(round.page, heard, bytes);
                            continue;
                        }
                    }
                    give_full_turn(round, slots, index, heard, bench);
                }
            },
        );
    }

    /// Gives a turn to those that are due one and had no events nearby.
    fn give_the_rest(&mut self, round: &Round<'_>, slots: &mut Slots<'_>) {
        let views = slots.views;
        for row in 0..self.rows.len() {
            let due = self.rows[row].due;
            if due != 0 {
                let sessions = seats(due).map(|seat| row * SEATS + seat).map(|index| {
                    let sees_all = views[index].sight == Sight::World;
                    (index, if sees_all { round.routes.visible() } else { &[] })
                });
                self.give(round, slots, sessions);
            }
        }
    }
}

#[inline(never)]
fn give_full_turn(
    round: &Round<'_>,
    slots: &mut Slots<'_>,
    index: usize,
    heard: &[u32],

    bench: &mut Workbench,
) {
    let Some(Session { outbox, .. }) = &mut slots.sessions[index] else {
        return;
    };
    outbox.deliver(round, index, heard, round.states.of(slots.first + index), bench);

    let restless = &mut slots.rows[index / SEATS].restless;
    if outbox.is_settled() && slots.views[index].sight != Sight::World {
        *restless &= !bit(index);
    } else {
        *restless |= bit(index);
    }
}
