//! Where a shard writes its frames.
//!
//! Writing frames end to end is several times quicker than writing each to its session's own
//! buffer, once those no longer fit the cache. A link copies its frame out, on its own thread.

use super::frame::FrameWriter;
use crate::shared::Extent;

/// One session's frame. It is counted at the end, when sessions come in the order of memory.
#[derive(Clone, Copy, Default)]
pub(super) struct Framed {
    pub extent: Extent,
    /// How many of this tick's ordered events it has.
    pub events: u32,
    pub slot: u32,
}

#[derive(Default)]
pub(super) struct Arena {
    /// Has its buffer during a tick, as the links do between ticks.
    pub writer: FrameWriter,
    pub frames: Vec<Framed>,
}

impl Arena {
    /// Says that the writer's latest frame, with so many of this tick's `events`, is for the
    /// session in `slot`.
    #[inline]
    pub(super) fn end_frame(&mut self, slot: usize, events: usize) {
        let extent = Extent::new(self.writer.start, self.writer.len());
        self.frames.push(Framed { extent, events: events as u32, slot: slot as u32 });
    }
}
