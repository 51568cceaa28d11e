//! Gives each session in a range of slots its one turn in a tick.

use super::context::TickContext;
use super::frame::FastFrames;
use super::row::Row;
use super::scratch::Scratch;
use super::sessions::{Session, Slots};
use crate::hub::route::{MergeSpace, Nearby};
use crate::hub::world::Sight;
use crate::stats::{Metrics, Traffic};
use crate::util::{ROW_LEN, bit, set_bits};

/// Routes and delivers for one range of slots. Shards share nothing that they write, so a
/// parallel tick is the same code on several of them.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct Shard {
    nearby: Nearby,
    dispatcher: Dispatcher,
}

#[derive(Default)]
struct Dispatcher {
    rows: Vec<RowPlan>,
    merge_space: MergeSpace,
    scratch: Scratch,
}

/// What one row of slots needs in this tick, as masks.
#[derive(Clone, Copy)]
struct RowPlan {
    /// They can take a frame, and get this tick's events and nothing else, so their sessions need
    /// not be looked at.
    fast: u64,
    /// They have had no turn yet, and need one even if they see nothing.
    due: u64,
}

impl RowPlan {
    fn new(context: &TickContext<'_>, row: &Row, first_slot: usize) -> Self {
        let ready = row.frame_slots.as_ref().map_or(0, |frame_slots| frame_slots.ready());
        let special = row.needs_visit | context.raw_states.needing_attention(first_slot);
        let due = if context.routes.only_seen() { special } else { u64::MAX };
        Self { fast: ready & !special, due: due & row.occupied }
    }
}

impl Shard {
    pub(crate) fn run(&mut self, context: &TickContext<'_>, mut slots: Slots<'_>) {
        let Self { nearby, dispatcher } = self;
        dispatcher.start(context, &slots);
        nearby.search(slots.views, context.routes, context.lanes, &mut |matches| {
            dispatcher.dispatch(context, &mut slots, matches.iter());
        });
        dispatcher.dispatch_rest(context, &mut slots);

        let Scratch { arena, counters, kicked, .. } = &mut dispatcher.scratch;
        counters.add(&arena.publish(context.tick, slots.rows, slots.sent).traffic());
        for index in kicked.drain(..) {
            if let Some(Session { outbox, .. }) = &mut slots.sessions[index] {
                outbox.close(context, counters);
            }
        }
        counters.settle(context.events);
    }

    /// Takes back the frames of the last `run`. Every shard must have before any runs again.
    pub(crate) fn reclaim(&mut self) {
        self.dispatcher.scratch.arena.reclaim();
    }

    /// Adds what the last `run` counted to the totals.
    pub(crate) fn report(&self, traffic: &mut Traffic, metrics: &mut Metrics) {
        self.dispatcher.scratch.counters.report(traffic, &mut metrics.events);
    }
}

impl Dispatcher {
    fn start(&mut self, context: &TickContext<'_>, slots: &Slots<'_>) {
        self.scratch.counters.reset(context.descriptors.len());
        self.scratch.arena.start_tick(slots.rows.len());
        self.rows.clear();
        let rows = slots.rows.iter().zip((slots.first..).step_by(ROW_LEN));
        self.rows.extend(rows.map(|(row, first_slot)| RowPlan::new(context, row, first_slot)));
    }

    /// Gives a turn to each session, which is named by its position and has seen some events.
    #[inline(never)]
    fn dispatch<'a>(
        &mut self,
        context: &TickContext<'_>,
        slots: &mut Slots<'_>,
        sessions: impl Iterator<Item = (usize, &'a [u32])>,
    ) {
        let Self { rows, merge_space, scratch } = self;
        context.lanes.run(
            #[inline(always)]
            |wide| {
                let (fast, routes, first) = (FastFrames::new(context), context.routes, slots.first);
                for (index, seen) in sessions {
                    let heard = routes.heard(first + index, seen, merge_space);
                    let row = &mut rows[index / ROW_LEN];
                    row.due &= !bit(index);
                    if row.fast & bit(index) != 0 {
                        if heard.is_empty() {
                            continue;
                        }
                        if let Some(bytes) = fast.try_write(wide, heard, &mut scratch.arena.writer)
                        {
                            scratch.arena.end_frame(index, heard.len());
                            scratch.counters.count_fresh(context.events, heard, bytes);
                            continue;
                        }
                    }
                    visit(context, slots, index, heard, scratch);
                }
            },
        );
    }

    /// Gives a turn to those that are due one and had no events nearby.
    fn dispatch_rest(&mut self, context: &TickContext<'_>, slots: &mut Slots<'_>) {
        let views = slots.views;
        for row in 0..self.rows.len() {
            let due = self.rows[row].due;
            if due != 0 {
                let sessions = set_bits(due).map(|slot| row * ROW_LEN + slot).map(|index| {
                    let sees_all = views[index].sight == Sight::World;
                    (index, if sees_all { context.routes.visible() } else { &[] })
                });
                self.dispatch(context, slots, sessions);
            }
        }
    }
}

#[inline(never)]
fn visit(
    context: &TickContext<'_>,
    slots: &mut Slots<'_>,
    index: usize,
    heard: &[u32],
    scratch: &mut Scratch,
) {
    let Some(Session { outbox, .. }) = &mut slots.sessions[index] else {
        return;
    };
    outbox.deliver(context, index, heard, context.raw_states.of(slots.first + index), scratch);

    let needs_visit = &mut slots.rows[index / ROW_LEN].needs_visit;
    if outbox.is_settled() && slots.views[index].sight != Sight::World {
        *needs_visit &= !bit(index);
    } else {
        *needs_visit |= bit(index);
    }
}
