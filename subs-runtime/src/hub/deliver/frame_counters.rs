//! What a session's frames have carried.

use crate::stats::Traffic;

/// The part of a session's traffic that a usual frame changes. The rest is in its outbox.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameCounters {
    /// Ordered events that left in the tick of their emission.
    events: u64,
    frames: u64,
    bytes: u64,
    last_tick: u64,
}

impl FrameCounters {
    #[inline]
    pub(super) fn add_frame(&mut self, tick: u64, events: usize, len: usize) {
        self.events += events as u64;
        self.frames += 1;
        self.bytes += len as u64;
        self.last_tick = tick;
    }

    pub(crate) fn last_frame(&self) -> Option<u64> {
        (self.frames > 0).then_some(self.last_tick)
    }

    pub(crate) fn traffic(&self) -> Traffic {
        let &Self { events, frames, bytes, .. } = self;
        Traffic { routed: events, delivered: events, frames, bytes, ..Traffic::default() }
    }
}
