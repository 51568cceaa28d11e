//! Runs a stage of the tick on every shard, and shares its work out among them.

use std::ops::Range;
use std::sync::Mutex;

use super::shard::Shard;
use crate::config::Config;
use crate::hub::replicate::Turns;
use crate::hub::route::Cells;
use crate::util::threads::join;
use crate::util::{ROW_LEN, lock};

/// Something to do for each of some sessions, which can be done in parts.
pub(super) trait Work {
    /// A smaller part is not worth fetching.
    const SMALLEST_PART: usize = 32;

    fn len(&self) -> usize;

    /// Takes about `count` off the front, which is from 1 to `len`.
    fn take(&mut self, count: usize) -> Self;
}

impl Work for Cells<'_> {
    fn len(&self) -> usize {
        self.len()
    }

    fn take(&mut self, count: usize) -> Self {
        self.take(count)
    }
}

impl Work for Turns<'_, '_> {
    fn len(&self) -> usize {
        self.len()
    }

    fn take(&mut self, count: usize) -> Self {
        self.take(count)
    }
}

/// Rows of slots.
pub(super) struct Rows(pub Range<usize>);

impl Work for Rows {
    const SMALLEST_PART: usize = 256 / ROW_LEN;

    fn len(&self) -> usize {
        self.0.len()
    }

    fn take(&mut self, count: usize) -> Self {
        self.0.start += count;
        Self(self.0.start - count..self.0.start)
    }
}

/// Hands out ever smaller parts, so that threads end together however late one of them began.
pub(super) struct Queue<W> {
    work: Mutex<W>,
    shards: usize,
}

impl<W: Work> Queue<W> {
    pub(super) fn new(work: W, shards: usize) -> Self {
        Self { work: Mutex::new(work), shards }
    }

    pub(super) fn next(&self) -> Option<W> {
        let work = &mut *lock(&self.work);
        let count = (work.len() / self.shards).max(W::SMALLEST_PART).min(work.len());
        (count > 0).then(|| work.take(count))
    }
}

#[cfg(not(feature = "rayon"))]
pub(super) fn shard_count(_: &Config, _: usize) -> usize {
    1
}

#[cfg(feature = "rayon")]
pub(super) fn shard_count(config: &Config, slots: usize) -> usize {
    /// With fewer sessions than this for each, waking more threads costs more than it saves.
    const MIN_SLOTS_PER_SHARD: usize = 512;
    if config.parallel {
        (slots / MIN_SLOTS_PER_SHARD).clamp(1, rayon::current_num_threads())
    } else {
        1
    }
}

/// The calling thread takes the first shard.
pub(super) fn on_each(shards: &mut [Shard], run: &(dyn Fn(&mut Shard) + Sync)) {
    if let [shard] = shards {
        return run(shard);
    }
    let (own, others) = shards.split_at_mut(shards.len() / 2);
    join(|| on_each(own, run), || on_each(others, run));
}
