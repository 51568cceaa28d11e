//! Chooses what a frame carries when not all of a session's entries and changes fit.
//!
//! Its own entities go first. Entries, nearest first, and changes, longest waiting first, then
//! share the rest evenly. Every few frames whatever has waited longest is sure of its place.

use super::context::Replication;
use super::item::Item;
use crate::hub::world::{EntitySlot, distance_squared};
use crate::wire::block::HEADER_LEN;

/// One in this many frames that the budget cuts has the item that has waited longest.
const FRAMES_PER_TURN: u8 = 4;

/// What is left of a frame's budget.
#[derive(Clone, Copy)]
struct Room {
    left: usize,
    /// What changes and entries have taken, with their blocks' headers.
    used: [usize; 2],
}

impl Room {
    /// Sends `item` if it fits, and tells whether it is sent.
    fn take(&mut self, item: &mut Item) -> bool {
        let used = &mut self.used[usize::from(item.is_entry())];
        let cost = item.len as usize + if *used == 0 { HEADER_LEN } else { 0 };
        if !item.is_sent && cost <= self.left {
            (self.left, *used, item.is_sent) = (self.left - cost, *used + cost, true);
        }
        item.is_sent
    }
}

/// An entity with no position to measure, such as the score's, counts as nearest.
fn distance(context: &Replication<'_>, session_slot: usize, slot: EntitySlot) -> f32 {
    context.store.grid.place_of(slot).map_or(0.0, |place| {
        let views =
            context.views.viewpoints(session_slot).filter(|(view, _)| view.space == place.space);
        views.map(|(view, _)| distance_squared(view.at, place.at)).fold(f32::INFINITY, f32::min)
    })
}

/// Marks the `items` that get the `room`, and orders them as they should be written.
pub(super) fn choose(
    context: &Replication<'_>,
    session_slot: usize,
    items: &mut [Item],
    room: usize,
    cut_frames: &mut u8,
) {
    for item in items.iter_mut() {
        item.distance = distance(context, session_slot, item.slot);
        item.is_sent = false;
    }
    // A distance is not negative, so its bits are in its order.
    let by_wait = |item: &Item| (item.from, item.distance.to_bits(), item.slot);
    items.sort_unstable_by_key(|item| {
        let (from, distance, slot) = by_wait(item);
        let is_by_distance = item.is_entry() && !item.is_own;
        (
            !item.is_own,
            !is_by_distance && !item.is_own,
            if is_by_distance { 0 } else { from },
            distance,
            slot,
        )
    });
    let mut room = Room { left: room, used: [0; 2] };

    *cut_frames = cut_frames.saturating_add(1);
    if *cut_frames >= FRAMES_PER_TURN
        && let Some(oldest) = items.iter_mut().min_by_key(|item| by_wait(item))
    {
        if !room.take(oldest) {
            // Exits have taken its room. With nothing more entering, they run out.
            return;
        }
        *cut_frames = 0;
    }

    let (own, others) = items.split_at_mut(items.partition_point(|item| item.is_own));
    own.iter_mut().for_each(|item| _ = room.take(item));
    if own.iter().any(|item| !item.is_sent) {
        return;
    }
    let (entries, changes) = others.split_at_mut(others.partition_point(Item::is_entry));
    let mut queues = [changes.iter_mut(), entries.iter_mut()];
    loop {
        let has_more = queues.each_ref().map(|queue| queue.len() > 0);
        // When they are level, as at the start, the frame's number says which goes first.
        let is_entry_turn =
            room.used[1] + usize::from(cut_frames.is_multiple_of(2)) <= room.used[0];
        let queue = &mut queues[usize::from(has_more[1] && (is_entry_turn || !has_more[0]))];
        let Some(item) = queue.next() else { return };
        if !room.take(item) {
            *queue = Default::default();
        }
    }
}
