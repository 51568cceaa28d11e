//! Gives back what a spike added to a buffer.

use std::time::Duration;

use tokio::time::Instant;

/// A size is remembered for one or two of these.
const PERIOD: Duration = Duration::from_secs(5);
/// A buffer of up to this size is kept, and costs no look at the clock.
const KEPT_BYTES: usize = 2 << 10;
/// Growth at most doubles a buffer, so a steady stream never makes one this much too large.
const EXCESS: usize = 4;

/// The most that a buffer has had to hold of late. It needs no timer, since pings keep every
/// link in use.
pub(crate) struct Demand {
    this_period: usize,
    last_period: usize,
    period_start: Instant,
}

impl Demand {
    pub(crate) fn new() -> Self {
        Self { this_period: 0, last_period: 0, period_start: Instant::now() }
    }

    pub(crate) fn note(&mut self, len: usize) {
        self.this_period = self.this_period.max(len);
    }

    /// Starts the next period if it is time, and says whether it was.
    pub(crate) fn advance(&mut self) -> bool {
        let now = Instant::now();
        let is_over = now - self.period_start >= PERIOD;
        if is_over {
            self.last_period = std::mem::take(&mut self.this_period);
            self.period_start = now;
        }
        is_over
    }

    /// Shrinks `buffer` if it is far larger than the demand. Its contents stay.
    pub(crate) fn fit(&self, buffer: &mut Vec<u8>) {
        let needed = self.this_period.max(self.last_period).max(buffer.len());
        if buffer.capacity() > KEPT_BYTES.max(needed.saturating_mul(EXCESS)) {
            buffer.shrink_to(KEPT_BYTES.max(needed));
        }
    }

    /// As [`advance`](Self::advance) and then [`fit`](Self::fit).
    #[inline]
    pub(crate) fn trim(&mut self, buffer: &mut Vec<u8>) {
        if buffer.capacity() > KEPT_BYTES && self.advance() {
            self.fit(buffer);
        }
    }

    /// Empties `buffer` for its next use.
    pub(crate) fn recycle(&mut self, buffer: &mut Vec<u8>) {
        self.note(buffer.len());
        buffer.clear();
        self.trim(buffer);
    }
}
