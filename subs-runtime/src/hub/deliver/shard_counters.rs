//! One shard's counts for one tick.

use crate::hub::log::TickEvents;
use crate::stats::{EventStats, Traffic};

#[derive(Clone, Copy, Default)]
struct KindCounters {
    delivered: u64,
    bytes: u64,
    lost: u64,
}

#[derive(Default)]
pub(super) struct ShardCounters {
    traffic: Traffic,
    /// Deliveries of this tick's events that are not in `by_kind` yet. Empty if there are none.
    by_event: Vec<u32>,
    by_kind: Vec<KindCounters>,
}

impl ShardCounters {
    pub(super) fn reset(&mut self, kinds: usize) {
        self.traffic = Traffic::default();
        self.by_event.clear();
        self.by_kind.clear();
        self.by_kind.resize(kinds, KindCounters::default());
    }

    /// Counts the same for one session and for the shard.
    #[inline(always)]
    pub(super) fn count(&mut self, session: &mut Traffic, add: impl Fn(&mut Traffic)) {
        add(session);
        add(&mut self.traffic);
    }

    #[inline]
    pub(super) fn count_delivered(&mut self, kind: usize, events: usize, bytes: usize) {
        self.by_kind[kind].delivered += events as u64;
        self.by_kind[kind].bytes += bytes as u64;
    }

    /// Counts the delivery of sorted `events` from this tick's `logged`, which take `bytes`.
    #[inline(always)]
    pub(super) fn count_fresh(&mut self, logged: &TickEvents, events: &[u32], bytes: usize) {
        match logged.kind_of_all(events) {
            Some(kind) => self.count_delivered(kind, events.len(), bytes),
            None => self.count_each(logged, events),
        }
    }

    fn count_each(&mut self, logged: &TickEvents, events: &[u32]) {
        if self.by_event.is_empty() && !events.is_empty() {
            self.by_event.resize(logged.len(), 0);
        }
        let by_event = &mut self.by_event[..];
        events.iter().for_each(|&event| by_event[event as usize] += 1);
    }

    #[inline]
    pub(super) fn count_lost(&mut self, kind: usize) {
        self.by_kind[kind].lost += 1;
    }

    /// Folds the counts by event into those by kind.
    pub(super) fn settle(&mut self, logged: &TickEvents) {
        for event in 0..self.by_event.len() as u32 {
            let times = self.by_event[event as usize] as usize;
            self.count_delivered(logged.kind_of(event), times, times * logged.len_of(event));
        }
    }

    pub(super) fn report(&self, traffic: &mut Traffic, events: &mut [EventStats]) {
        traffic.add(&self.traffic);
        for (stats, counters) in events.iter_mut().zip(&self.by_kind) {
            stats.delivered += counters.delivered;
            stats.bytes += counters.bytes;
            stats.lost += counters.lost;
        }
    }
}
