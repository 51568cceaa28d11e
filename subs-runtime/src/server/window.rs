//! Keeps what is in flight on a slow link to what it carries in half the lag limit.
//!
//! The lag limit alone cannot: by the time that it is passed, the buffers on the way may hold many
//! seconds' worth. A link that keeps up has no window.

use std::time::Duration;

use crate::config::Config;

/// However little a link has carried, it gets this much, so that it can show that it is better.
const MIN_BYTES: usize = 2 << 10;
/// A window is filled with this many frames, so that the link need not wait for an `ACK`.
const FRAMES: usize = 4;

#[derive(Default)]
pub(super) struct Window {
    bytes: Option<usize>,
    /// The shortest wait for an answer. What a frame waits beyond it, it has spent in queues.
    shortest_delay: Option<Duration>,
    last_ack: Duration,
    /// Towards the next measure of the rate: the time with frames in flight, and their bytes.
    busy: Duration,
    carried: u64,
    /// The last measure, in bytes a second, if frames were queueing then and have been since.
    slow_rate: Option<f64>,
}

impl Window {
    pub(super) fn bytes(&self) -> Option<usize> {
        self.bytes
    }

    pub(super) fn event_room(&self) -> Option<usize> {
        self.bytes.map(|bytes| bytes / FRAMES)
    }

    /// Takes the time that an answer took, and gives the link's own share of it.
    pub(super) fn note_delay(&mut self, config: &Config, delay: Duration) -> Duration {
        let shortest = self.shortest_delay.unwrap_or(config.lag_limit / 2).min(delay);
        *self.shortest_delay.insert(shortest)
    }

    /// Takes an `ACK` of so many `bytes`, the first of which were sent at `first_sent`, that came
    /// `delay` after it was asked for.
    pub(super) fn on_ack(
        &mut self,
        config: &Config,
        bytes: u64,
        first_sent: Duration,
        delay: Duration,
        now: Duration,
    ) {
        let (limit, shortest) = (config.lag_limit, self.note_delay(config, delay));
        let (queued, since) = (delay - shortest, std::mem::replace(&mut self.last_ack, now));
        if queued <= limit / 4 {
            (self.busy, self.carried, self.slow_rate) = (Duration::ZERO, 0, None);
            return self.grow(config);
        }
        self.busy += now.saturating_sub(since.max(first_sent));
        self.carried += bytes;
        if self.busy < limit / 4 {
            return;
        }
        let rate =
            std::mem::take(&mut self.carried) as f64 / std::mem::take(&mut self.busy).as_secs_f64();
        let is_slow = self.bytes.is_some() || queued > limit / 2;
        // One slow measure may be a hiccup, after which all that waited is acknowledged at once.
        let earlier = std::mem::replace(&mut self.slow_rate, is_slow.then_some(rate));
        if let Some(earlier) = earlier.filter(|_| is_slow) {
            let bytes = rate.max(earlier) * (shortest + limit / 2).as_secs_f64();
            self.bytes = Some((bytes as usize).max(MIN_BYTES));
        }
    }

    /// The window ends once the hub could not fill it.
    fn grow(&mut self, config: &Config) {
        let most = || {
            (config.ticks_in(config.lag_limit) as usize)
                .max(FRAMES)
                .saturating_mul(config.max_frame_bytes)
        };
        self.bytes = self
            .bytes
            .and_then(|bytes| bytes.checked_add(bytes / 2))
            .filter(|&bytes| bytes < most());
    }
}
