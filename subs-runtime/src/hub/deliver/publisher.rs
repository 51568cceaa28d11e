//! Hands a tick's frames to their links, where they lie, and takes the buffers back.

use std::sync::Arc;
use std::task::Waker;

use super::arena::{Arena, Framed};
use super::frame_counters::FrameCounters;
use super::sessions::Sessions;
use super::shard::Shard;
use crate::shared::{Arenas, FrameSlots};
use crate::util::{ROW_LEN, bit, growth, set_bits};

#[derive(Default)]
pub(super) struct Publisher {
    /// Has the shards' buffers between ticks.
    shared: Arc<Arenas>,
    /// Takes its place if a link is still copying a frame out of it.
    spare: Arc<Arenas>,
    /// For each row of slots, those that have a frame.
    framed: Vec<u64>,
    by_slot: Vec<Framed>,
    /// The rows that hold `shared`.
    holders: Vec<Arc<FrameSlots>>,
    wakers: Vec<Waker>,
}

impl Publisher {
    /// Takes the buffers back from the rows, and gives them to the `shards`.
    pub(super) fn reclaim(&mut self, shards: &mut [Shard]) {
        self.holders.drain(..).for_each(|frame_slots| frame_slots.free_arena());
        if Arc::get_mut(&mut self.shared).is_none() {
            std::mem::swap(&mut self.shared, &mut self.spare);
        }
        if Arc::get_mut(&mut self.shared).is_none() {
            self.shared = Arc::default();
        }
        self.swap_buffers(shards);
    }

    /// Wakes only the links that get a frame, and says what those were in all.
    pub(super) fn publish(
        &mut self,
        tick: u64,
        shards: &mut [Shard],
        sessions: &mut Sessions,
    ) -> FrameCounters {
        let (rows, sent) = sessions.rows_and_sent();
        self.sort_frames(rows.len(), shards);
        self.swap_buffers(shards);
        let mut total = FrameCounters::default();
        let columns = sent.chunks_mut(ROW_LEN).zip(self.by_slot.chunks(ROW_LEN));
        for ((row, &framed), (sent, frames)) in rows.iter().zip(&self.framed).zip(columns) {
            let Some(frame_slots) = row.frame_slots.as_ref().filter(|_| framed != 0) else {
                continue;
            };
            for slot in set_bits(framed) {
                let Framed { extent, events, .. } = frames[slot];
                sent[slot].add_frame(tick, events as usize, extent.len());
                total.add_frame(tick, events as usize, extent.len());
            }
            frame_slots.publish(&self.shared, framed, |slot| frames[slot].extent, &mut self.wakers);
            self.holders.push(Arc::clone(frame_slots));
            self.wakers.drain(..).for_each(Waker::wake);
        }
        total
    }

    fn sort_frames(&mut self, rows: usize, shards: &mut [Shard]) {
        self.framed.clear();
        self.framed.resize(rows, 0);
        let (framed, by_slot) =
            (&mut self.framed[..], growth::at_least(&mut self.by_slot, rows * ROW_LEN));
        let mut earlier_bytes = 0;
        for Arena { writer, frames } in shards.iter_mut().map(Shard::arena) {
            frames.iter().for_each(|&frame| {
                let slot = frame.slot as usize;
                framed[slot / ROW_LEN] |= bit(slot);
                by_slot[slot] = Framed { extent: frame.extent.after(earlier_bytes), ..frame };
            });
            frames.clear();
            earlier_bytes += writer.buffer.len();
        }
    }

    fn swap_buffers(&mut self, shards: &mut [Shard]) {
        let buffers = Arc::make_mut(&mut self.shared);
        buffers.resize_with(shards.len(), Vec::new);
        for (buffer, Arena { writer, .. }) in
            buffers.iter_mut().zip(shards.iter_mut().map(Shard::arena))
        {
            std::mem::swap(buffer, &mut writer.buffer);
            (writer.start, writer.end) = (0, 0);
        }
    }
}
