//! One shard's counts of state for one tick.

use super::holdings::Sent;
use super::store::Store;
use crate::stats::{EventStats, Traffic};

#[derive(Default)]
pub(super) struct Counters {
    pub sent: Sent,
    /// For each member of the set, how often it was sent, and in how many bytes.
    by_kind: Vec<[u64; 2]>,
    /// How often each of the tick's updates was sent. Empty if they are all of one kind.
    by_update: Vec<u32>,
}

impl Counters {
    pub(super) fn reset(&mut self, store: &Store, kinds: usize) {
        self.sent = Sent::default();
        self.by_kind.clear();
        self.by_kind.resize(kinds, [0; 2]);
        self.by_update.clear();
        if store.only_kind.is_none() {
            self.by_update.resize(store.updates.len(), 0);
        }
    }

    #[inline]
    pub(super) fn count(&mut self, kind: usize, times: usize, bytes: usize) {
        self.by_kind[kind][0] += times as u64;
        self.by_kind[kind][1] += bytes as u64;
    }

    #[inline]
    pub(super) fn count_updates(&mut self, store: &Store, updates: &[u32], bytes: usize) {
        match store.only_kind {
            Some(kind) => self.count(kind, updates.len(), bytes),
            None => updates.iter().for_each(|&update| self.by_update[update as usize] += 1),
        }
    }

    pub(super) fn report(
        &mut self,
        store: &Store,
        traffic: &mut Traffic,
        stats: &mut [EventStats],
    ) {
        for part in store.update_parts.iter().filter(|_| store.only_kind.is_none()) {
            let times = self.by_update[part.update as usize] as usize;
            self.count(part.kind as usize, times, times * part.len as usize);
        }
        traffic.add(&self.sent.traffic());
        for (stats, [times, bytes]) in stats.iter_mut().zip(&self.by_kind) {
            stats.delivered += times;
            stats.bytes += bytes;
        }
    }
}
