//! What a session's frames have carried.

use crate::hub::stats::Traffic;

/// The part of a session's traffic that a usual frame changes. The rest is in its outbox.
#[derive(Clone, Copy, Default)]
pub(in crate::hub) struct Sent {
    /// Ordered events that left in the tick of their emission.
    events: u64,
    frames: u64,
    bytes: u64,
    last_tick: u64,
}

impl Sent {
    #[inline]
    pub(super) fn add_frame(&mut self, tick: u64, events: usize, len: usize) {
        self.events += events as u64;
        self.frames += 1;
        self.bytes += len as u64;
        self.last_tick = tick;
    }

    pub(in crate::hub) fn last_frame(&self) -> Option<u64> {
        (self.frames > 0).then_some(self.last_tick)
    }

    pub(in crate::hub) fn traffic(&self) -> Traffic {
        let &Self { events, frames, bytes, .. } = self;
        Traffic { routed: events, delivered: events, frames, bytes, ..Traffic::default() }
    }
}
