//! A ring of the last few ticks.

use std::sync::Arc;

use super::tick_events::TickEvents;

pub(crate) struct Log {
    /// One more than the depth, so that a tick can still read the one that it expires.
    ticks: Vec<Arc<TickEvents>>,
    /// Ticks that have left the ring, and that some link is still sending a burst from.
    retained: Vec<Arc<TickEvents>>,
}

impl Log {
    pub(crate) fn new(depth: u32) -> Self {
        Self { ticks: (0..=depth).map(|_| Arc::default()).collect(), retained: Vec::new() }
    }

    /// How many ticks a frame can carry.
    pub(crate) fn depth(&self) -> u64 {
        self.ticks.len() as u64 - 1
    }

    fn position(&self, tick: u64) -> usize {
        (tick % self.ticks.len() as u64) as usize
    }

    pub(crate) fn events_of(&self, tick: u64) -> &Arc<TickEvents> {
        &self.ticks[self.position(tick)]
    }

    pub(crate) fn retained_bytes(&self) -> usize {
        self.retained.iter().map(|events| events.memory()).sum()
    }

    /// Unless some event `waits`, this is the last tick's buffer again, which is still in the cache.
    pub(crate) fn start_tick(&mut self, tick: u64, waits: bool) -> &mut TickEvents {
        self.retained.retain(|events| Arc::strong_count(events) > 1);
        let (position, previous) = (self.position(tick), self.position(tick + self.depth()));
        if !waits {
            self.ticks.swap(position, previous);
        }
        let events = &mut self.ticks[position];
        if Arc::get_mut(events).is_none() {
            self.retained.push(std::mem::take(events));
        }
        let events = Arc::get_mut(events).expect("only the tick shares them");
        events.clear();
        events
    }

    /// Frees the spare room. Unless some event `waits`, that is all of it.
    pub(crate) fn shrink(&mut self, waits: bool) {
        for events in self.ticks.iter_mut().filter_map(Arc::get_mut) {
            if !waits {
                events.clear();
            }
            events.shrink();
        }
    }
}
