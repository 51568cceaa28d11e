//! One shard's counts for one tick.

use super::Round;
use crate::hub::log::Page;
use crate::hub::stats::{EventStats, Traffic};

#[derive(Clone, Copy, Default)]
struct KindTally {
    delivered: u64,
    bytes: u64,
    lost: u64,
}

#[derive(Default)]
pub(super) struct Tally {
    pub traffic: Traffic,
    /// Deliveries of each of this tick's events. One increment is all that the copy loop can spare.
    pub by_event: Vec<u32>,
    by_kind: Vec<KindTally>,
}

impl Tally {
    pub(super) fn reset(&mut self, round: &Round<'_>) {
        self.traffic = Traffic::default();
        self.by_event.clear();
        self.by_event.resize(round.page.spans.len(), 0);
        self.by_kind.clear();
        self.by_kind
            .resize(round.descriptors.len(), KindTally::default());
    }

    #[inline]
    pub(super) fn count_delivered(&mut self, kind: usize, len: usize, times: u64) {
        self.by_kind[kind].delivered += times;
        self.by_kind[kind].bytes += times * len as u64;
    }

    #[inline]
    pub(super) fn count_lost(&mut self, kind: usize) {
        self.by_kind[kind].lost += 1;
    }

    /// Folds the counts by event into those by kind.
    pub(super) fn settle(&mut self, page: &Page) {
        for event in 0..page.spans.len() as u32 {
            let times = self.by_event[event as usize].into();
            self.count_delivered(page.kind_of(event), page.len_of(event), times);
        }
    }

    pub(super) fn report(&self, traffic: &mut Traffic, events: &mut [EventStats]) {
        traffic.add(&self.traffic);
        for (stats, tally) in events.iter_mut().zip(&self.by_kind) {
            stats.delivered += tally.delivered;
            stats.bytes += tally.bytes;
            stats.lost += tally.lost;
        }
    }
}
