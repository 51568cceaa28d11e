//! Where a shard's frames lie until their links take them.
//!
//! Writing frames end to end is several times quicker than writing each to its session's own
//! buffer, once those no longer fit the cache. A link copies its frame out, on its own thread.

use std::sync::Arc;
use std::task::Waker;

use super::frame::FrameWriter;
use super::frame_counters::FrameCounters;
use super::row::Row;
use crate::shared::{Extent, FrameSlots};
use crate::util::simd::{Wide, prefetch};
use crate::util::{ROW_LEN, bit, growth, set_bits};

/// One session's frame. It is counted at the end, when sessions come in the order of memory.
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
    /// Takes its place if a link is still copying a frame out of it.
    spare: Arc<Vec<u8>>,
    /// For each row of slots, those that have a frame.
    framed: Vec<u64>,
    frames: Vec<Framed>,
    /// The rows that hold `shared`.
    holders: Vec<Arc<FrameSlots>>,
    wakers: Vec<Waker>,
}

impl Arena {
    /// Takes the buffer back from the rows.
    pub(super) fn reclaim(&mut self) {
        self.holders.drain(..).for_each(|frame_slots| frame_slots.free_arena());
    }

    pub(super) fn start_tick(&mut self, rows: usize) {
        if Arc::get_mut(&mut self.shared).is_none() {
            std::mem::swap(&mut self.shared, &mut self.spare);
        }
        if Arc::get_mut(&mut self.shared).is_none() {
            self.shared = Arc::default();
        }
        self.swap_buffer();
        self.framed.clear();
        self.framed.resize(rows, 0);
        growth::at_least(&mut self.frames, rows * ROW_LEN);
    }

    /// Says that the writer's latest frame, with so many of this tick's `events`, is for the
    /// session at `index`.
    #[inline]
    pub(super) fn end_frame(&mut self, index: usize, events: usize) {
        let extent = Extent::new(self.writer.start, self.writer.len());
        self.framed[index / ROW_LEN] |= bit(index);
        self.frames[index] = Framed { extent, events };
    }

    #[inline(always)]
    pub(super) fn fetch(&self, wide: Option<Wide>, index: usize) {
        prefetch(wide, &self.frames[index]);
    }

    /// Hands the tick's frames to their links, wakes only those, and says what that was in all.
    pub(super) fn publish(
        &mut self,
        tick: u64,
        rows: &[Row],
        sent: &mut [FrameCounters],
    ) -> FrameCounters {
        self.swap_buffer();
        let mut total = FrameCounters::default();
        let columns = sent.chunks_mut(ROW_LEN).zip(self.frames.chunks(ROW_LEN));
        for ((row, &framed), (sent, frames)) in rows.iter().zip(&self.framed).zip(columns) {
            let Some(frame_slots) = row.frame_slots.as_ref().filter(|_| framed != 0) else {
                continue;
            };
            for slot in set_bits(framed) {
                let Framed { extent, events } = frames[slot];
                sent[slot].add_frame(tick, events, extent.len());
                total.add_frame(tick, events, extent.len());
            }
            frame_slots.publish(&self.shared, framed, |slot| frames[slot].extent, &mut self.wakers);
            self.holders.push(Arc::clone(frame_slots));
            self.wakers.drain(..).for_each(Waker::wake);
        }
        total
    }

    fn swap_buffer(&mut self) {
        std::mem::swap(Arc::make_mut(&mut self.shared), &mut self.writer.buffer);
        (self.writer.start, self.writer.end) = (0, 0);
    }
}
