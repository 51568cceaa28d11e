//! Gives sessions their turns, by the fast path where it can.

use std::ops::Range;

use super::context::TickContext;
use super::fast_frames::FastFrames;
use super::row::Row;
use super::scratch::Scratch;
use super::sessions::Visit;
use crate::hub::replicate::{RawState, StateTurn};
use crate::hub::route::MergeSpace;
use crate::hub::world::Sight;
use crate::util::{ROW_LEN, bit, set_bits};

#[derive(Default)]
pub(super) struct Dispatcher {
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
    /// They need a turn even if they see nothing, and get none with a cell.
    pub due: u64,
}

impl RowPlan {
    pub(super) fn new(context: &TickContext<'_>, row: &Row, first_slot: usize) -> Self {
        let (ready, limited) =
            row.frame_slots.as_ref().map_or((0, 0), |slots| (slots.ready(), slots.limited()));
        let special = row.needs_visit | context.raw_states.needing_attention(first_slot);
        let due = if context.routes.only_seen() { special } else { u64::MAX };
        Self { ready, fast: ready & !special & !limited, due: due & row.occupied }
    }
}

impl Dispatcher {
    /// Gives a turn to each session, which is named by its slot and has seen some events.
    #[inline(never)]
    pub(super) fn dispatch<'a>(
        &mut self,
        context: &TickContext<'_>,
        plans: &[RowPlan],
        slots: &mut dyn Visit,
        sessions: impl Iterator<Item = (usize, &'a [u32])>,
    ) {
        let Self { merge_space, scratch } = self;
        context.lanes.run(
            #[inline(always)]
            |wide| {
                let (fast, routes) = (FastFrames::new(context), context.routes);
                for (slot, seen) in sessions {
                    let heard = routes.heard(slot, seen, merge_space);
                    let is_fast = plans[slot / ROW_LEN].fast & bit(slot) != 0;
                    if !(is_fast && fast.try_send(wide, slot, heard, scratch)) {
                        let raw = context.raw_states.of(slot);
                        visit(context, slots, slot, heard, raw, None, scratch);
                    }
                }
            },
        );
    }

    /// Gives a turn to those in the `rows` that are due one and had no events nearby.
    pub(super) fn dispatch_rest(
        &mut self,
        context: &TickContext<'_>,
        plans: &[RowPlan],
        slots: &mut dyn Visit,
        rows: Range<usize>,
    ) {
        for row in rows.filter(|&row| plans[row].due != 0) {
            let sessions = set_bits(plans[row].due).map(|slot| row * ROW_LEN + slot).map(|slot| {
                let sees_all = context.views[slot].sight == Sight::World;
                (slot, if sees_all { context.routes.visible() } else { &[] })
            });
            self.dispatch(context, plans, slots, sessions);
        }
    }
}

/// Gives a session its turn by its outbox.
#[inline(never)]
pub(super) fn visit(
    context: &TickContext<'_>,
    slots: &mut dyn Visit,
    slot: usize,
    heard: &[u32],
    raw: RawState<'_>,
    mut typed: Option<&mut StateTurn<'_>>,
    scratch: &mut Scratch,
) {
    let sees_all = context.views[slot].sight == Sight::World;
    slots.visit(slot, &mut |session, needs_visit| {
        session.outbox.deliver(context, slot, heard, raw, typed.take(), scratch);
        if session.outbox.is_settled() && !sees_all {
            *needs_visit &= !bit(slot);
        } else {
            *needs_visit |= bit(slot);
        }
    });
}
