//! Where a shard's frames lie until their links take them.
//!
//! Writing frames end to end is several times quicker than writing each to its session's own
//! buffer, once those no longer fit the cache. A link copies its frame out, on its own thread.

use std::sync::Arc;
use std::task::Waker;

use super::Sent;
use super::frame::FrameWriter;
use crate::hub::growth;
use crate::hub::seam::{Extent, SEATS, Shelf, bit, seats};
use crate::hub::sessions::Slots;

/// One session's frame. Its books are kept at the end, when sessions come in the order of memory.
#[derive(Clone, Copy, Default)]
struct Framed {
    extent: Extent,
    /// How many of this tick's ordered events it has.
    events: usize,
}

#[derive(Default)]
pub(super) struct Arena {
    /// Has the buffer during a tick, as `shared` does between ticks.
    pub writer: FrameWriter,
    shared: Arc<Vec<u8>>,
    /// For each row of slots, those that have a frame.
    framed: Vec<u64>,
    frames: Vec<Framed>,
    /// The shelves that hold `shared`.
    borrowers: Vec<Arc<Shelf>>,
    wakers: Vec<Waker>,
}

impl Arena {
    /// Takes the buffer back from the shelves.
    pub(super) fn reclaim(&mut self) {
        self.borrowers.drain(..).for_each(|shelf| shelf.free_arena());
    }

    pub(super) fn start_tick(&mut self, slots: &Slots<'_>) {
        self.swap_buffer();
        self.framed.clear();
        self.framed.resize(slots.rows.len(), 0);
        growth::at_least(&mut self.frames, slots.views.len());
    }

    /// Says that the writer's latest frame, with so many of this tick's `events`, is for the
    /// session at `index`.
    #[inline]
    pub(super) fn end_frame(&mut self, index: usize, events: usize) {
        let extent = Extent::new(self.writer.start, self.writer.len());
        self.framed[index / SEATS] |= bit(index);
        self.frames[index] = Framed { extent, events };
    }

    /// Hands the tick's frames to their links, wakes only those, and says what that was in all.
    pub(super) fn publish(&mut self, tick: u64, slots: &mut Slots<'_>) -> Sent {
        self.swap_buffer();
        let mut total = Sent::default();
        let columns = slots.sent.chunks_mut(SEATS).zip(self.frames.chunks(SEATS));
        for ((row, &framed), (sent, frames)) in slots.rows.iter().zip(&self.framed).zip(columns) {
            let Some(shelf) = row.shelf.as_ref().filter(|_| framed != 0) else {
                continue;
            };
            for seat in seats(framed) {
                let Framed { extent, events } = frames[seat];
                sent[seat].add_frame(tick, events, extent.len());
                total.add_frame(tick, events, extent.len());
            }
            shelf.publish(&self.shared, framed, |seat| frames[seat].extent, &mut self.wakers);
            self.borrowers.push(Arc::clone(shelf));
            self.wakers.drain(..).for_each(Waker::wake);
        }
        total
    }

    fn swap_buffer(&mut self) {
        std::mem::swap(Arc::make_mut(&mut self.shared), &mut self.writer.buffer);
        (self.writer.start, self.writer.end) = (0, 0);
    }
}
