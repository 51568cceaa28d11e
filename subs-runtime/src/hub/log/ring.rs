//! A ring of the last few ticks.

use super::tick_events::TickEvents;

pub(crate) struct Log {
    /// One more than the depth, so that a tick can still read the one that it expires.
    ticks: Vec<TickEvents>,
}

impl Log {
    pub(crate) fn new(depth: u32) -> Self {
        Self { ticks: (0..=depth).map(|_| TickEvents::default()).collect() }
    }

    /// How many ticks a frame can carry.
    pub(crate) fn depth(&self) -> u64 {
        self.ticks.len() as u64 - 1
    }

    fn position(&self, tick: u64) -> usize {
        (tick % self.ticks.len() as u64) as usize
    }

    pub(crate) fn events_of(&self, tick: u64) -> &TickEvents {
        &self.ticks[self.position(tick)]
    }

    /// Unless some event `waits`, this is the last tick's buffer again, which is still in the cache.
    pub(crate) fn start_tick(&mut self, tick: u64, waits: bool) -> &mut TickEvents {
        let (position, previous) = (self.position(tick), self.position(tick + self.depth()));
        if !waits {
            self.ticks.swap(position, previous);
        }
        self.ticks[position].clear();
        &mut self.ticks[position]
    }
}
