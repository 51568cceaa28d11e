//! Where a shard's frames lie until their links take them.
//!
//! Writing frames end to end is several times quicker than writing each to its session's own
//! buffer, once those no longer fit the cache. A link copies its frame out, on its own thread.

use std::ops::Range;
use std::sync::Arc;
use std::task::Waker;

use super::frame::FrameWriter;
use crate::hub::seam::{SEATS, Shelf};
use crate::hub::sessions::Session;

#[derive(Default)]
pub(super) struct Arena {
    /// Has the buffer during a tick, as `shared` does between ticks.
    pub writer: FrameWriter,
    shared: Arc<Vec<u8>>,
    /// For each shelf of the shard, the seats that got a frame, and where those lie.
    framed: Vec<u64>,
    ranges: Vec<[Range<usize>; SEATS]>,
    /// The shelves that hold `shared`.
    borrowers: Vec<Arc<Shelf>>,
    wakers: Vec<Waker>,
}

impl Arena {
    /// Takes the buffer back from the shelves.
    pub(super) fn reclaim(&mut self) {
        self.borrowers
            .drain(..)
            .for_each(|shelf| shelf.free_arena());
    }

    pub(super) fn start_tick(&mut self, sessions: usize) {
        self.swap_buffer();
        self.framed.clear();
        self.framed.resize(sessions.div_ceil(SEATS), 0);
        self.ranges
            .resize(self.framed.len(), [const { 0..0 }; SEATS]);
    }

    /// Says that the writer's latest frame is for the session at `index` in the shard.
    #[inline]
    pub(super) fn end_frame(&mut self, index: usize) {
        self.framed[index / SEATS] |= 1 << (index % SEATS);
        self.ranges[index / SEATS][index % SEATS] = self.writer.start..self.writer.end;
    }

    /// Hands the tick's frames to their links, and wakes only those.
    pub(super) fn publish(&mut self, sessions: &[Option<Session>]) {
        self.swap_buffer();
        for ((&mask, ranges), sessions) in self
            .framed
            .iter()
            .zip(&self.ranges)
            .zip(sessions.chunks(SEATS))
        {
            if let Some(Some(Session { outbox, .. })) = sessions.get(mask.trailing_zeros() as usize)
            {
                outbox
                    .shelf
                    .publish(&self.shared, mask, ranges, &mut self.wakers);
                self.borrowers.push(Arc::clone(&outbox.shelf));
                self.wakers.drain(..).for_each(Waker::wake);
            }
        }
    }

    fn swap_buffer(&mut self) {
        std::mem::swap(Arc::make_mut(&mut self.shared), &mut self.writer.buffer);
        (self.writer.start, self.writer.end) = (0, 0);
    }
}
