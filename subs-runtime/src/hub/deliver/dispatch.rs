//! Gives sessions their turns, by the fast path where it can.

use super::context::TickContext;
use super::fast_frames::FastFrames;
use super::row::Row;
use super::scratch::Scratch;
use super::sessions::{Slots, Visited};
use crate::hub::replicate::{RawState, StateTurn};
use crate::hub::route::MergeSpace;
use crate::hub::world::Sight;
use crate::util::{ROW_LEN, bit, set_bits};

#[derive(Default)]
pub(super) struct Dispatcher {
    pub rows: Vec<RowPlan>,
    pub merge_space: MergeSpace,
    pub scratch: Scratch,
}

/// What one row of slots needs in this tick, as masks.
#[derive(Clone, Copy)]
pub(super) struct RowPlan {
    pub ready: u64,
    /// They can take a frame, and get this tick's events and nothing else, so their sessions need
    /// not be looked at.
    pub fast: u64,
    /// They have had no turn yet, and need one even if they see nothing.
    due: u64,
}

impl RowPlan {
    fn new(context: &TickContext<'_>, row: &Row, first_slot: usize) -> Self {
        let (ready, limited) =
            row.frame_slots.as_ref().map_or((0, 0), |slots| (slots.ready(), slots.limited()));
        let special = row.needs_visit | context.raw_states.needing_attention(first_slot);
        let due = if context.routes.only_seen() { special } else { u64::MAX };
        Self { ready, fast: ready & !special & !limited, due: due & row.occupied }
    }
}

impl Dispatcher {
    pub(super) fn start(&mut self, context: &TickContext<'_>, slots: &Slots<'_>) {
        self.scratch.counters.reset(context.descriptors.len());
        self.scratch.arena.start_tick(slots.rows.len());
        self.rows.clear();
        let rows = slots.rows.iter().zip((slots.first..).step_by(ROW_LEN));
        self.rows.extend(rows.map(|(row, first_slot)| RowPlan::new(context, row, first_slot)));
    }

    /// Gives a turn to each session, which is named by its position and has seen some events.
    #[inline(never)]
    pub(super) fn dispatch<'a>(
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
                    if row.fast & bit(index) == 0 || !fast.try_send(wide, index, heard, scratch) {
                        let raw = context.raw_states.of(first + index);
                        visit(context, slots.visited(index), heard, raw, None, scratch);
                    }
                }
            },
        );
    }

    /// Gives a turn to those that are due one and had no events nearby.
    pub(super) fn dispatch_rest(&mut self, context: &TickContext<'_>, slots: &mut Slots<'_>) {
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

/// Gives a session its turn by its outbox.
#[inline(never)]
pub(super) fn visit(
    context: &TickContext<'_>,
    Visited { index, session, needs_visit, sees_all }: Visited<'_>,
    heard: &[u32],
    raw: RawState<'_>,
    typed: Option<&mut StateTurn<'_>>,
    scratch: &mut Scratch,
) {
    let Some(session) = session else {
        return;
    };
    session.outbox.deliver(context, index, heard, raw, typed, scratch);
    if session.outbox.is_settled() && !sees_all {
        *needs_visit &= !bit(index);
    } else {
        *needs_visit |= bit(index);
    }
}
