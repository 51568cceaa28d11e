//! A stable counting sort that keeps its buffers.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::util::growth;

/// Values grouped by a small key: `push` them all, `sort`, then `get` each key's.
#[derive(Default)]
pub(super) struct Buckets<T> {
    pushed: Vec<(u32, T)>,
    sorted: Vec<T>,
    /// Where each key's values start, then where the last ones end. Empty if there are no values.
    starts: Vec<u32>,
}

impl<T: Copy + Default> Buckets<T> {
    pub(super) fn clear(&mut self) {
        self.pushed.clear();
        self.starts.clear();
    }

    pub(super) fn len(&self) -> usize {
        self.pushed.len()
    }

    #[inline]
    pub(super) fn push(&mut self, key: u32, value: T) {
        self.pushed.push((key, value));
    }

    /// Pushes `value` under one or two `columns` of consecutive keys, in one or two `rows` that
    /// start at `firsts`, with no branch on either number.
    #[inline(always)]
    pub(super) fn push_square(&mut self, firsts: [u32; 2], columns: u32, rows: u32, value: T) {
        let len = self.pushed.len() + (columns * rows) as usize;
        let second = select_unpredictable(columns == 2, firsts[0] + 1, firsts[1]);
        self.pushed.extend([firsts[0], second, firsts[1], firsts[1] + 1].map(|key| (key, value)));
        self.pushed.truncate(len);
    }

    /// Keeps one value for each key among those pushed since `len` was `start`.
    pub(super) fn dedup_keys_from(&mut self, start: usize) {
        self.pushed[start..].sort_unstable_by_key(|&(key, _)| key);
        let mut kept = start;
        for next in start..self.pushed.len() {
            if kept == start || self.pushed[kept - 1].0 != self.pushed[next].0 {
                self.pushed[kept] = self.pushed[next];
                kept += 1;
            }
        }
        self.pushed.truncate(kept);
    }

    /// Every key must be below `keys`.
    pub(super) fn sort(&mut self, keys: usize) {
        if self.pushed.is_empty() {
            return;
        }
        self.starts.resize(keys + 1, 0);
        // Shifted by one, so that filling a bucket moves its cursor to the start of the next.
        let cursors = &mut self.starts[1..];
        for &(key, _) in &self.pushed {
            cursors[key as usize] += 1;
        }
        let mut total = 0;
        for cursor in cursors.iter_mut() {
            total += std::mem::replace(cursor, total);
        }
        let sorted = growth::at_least(&mut self.sorted, self.pushed.len());
        for &(key, value) in &self.pushed {
            let cursor = &mut cursors[key as usize];
            sorted[*cursor as usize] = value;
            *cursor += 1;
        }
    }

    #[inline]
    fn range(&self, key: usize) -> Range<usize> {
        match self.starts.get(key..key + 2) {
            Some(&[start, end]) => start as usize..end as usize,
            _ => 0..0,
        }
    }

    #[inline]
    pub(super) fn get(&self, key: usize) -> &[T] {
        &self.sorted[self.range(key)]
    }

    #[inline]
    pub(super) fn get_mut(&mut self, key: usize) -> &mut [T] {
        let range = self.range(key);
        &mut self.sorted[range]
    }
}
