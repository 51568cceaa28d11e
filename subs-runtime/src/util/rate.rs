//! A rate limit that is told the time.

use std::time::Duration;

const SECOND: Duration = Duration::from_secs(1);

/// Allows a steady rate, and a second's worth in one burst.
#[derive(Clone, Copy, Default)]
pub(crate) struct RateLimit {
    /// When all that was allowed so far will have been paid for.
    paid_at: Duration,
}

impl RateLimit {
    pub(crate) fn allow(&mut self, amount: u64, per_second: u64, now: Duration) -> bool {
        let Some(nanos) = amount.saturating_mul(1_000_000_000).checked_div(per_second) else {
            return false;
        };
        let paid_at = self.paid_at.max(now) + Duration::from_nanos(nanos);
        let allowed = paid_at <= now + SECOND;
        if allowed {
            self.paid_at = paid_at;
        }
        allowed
    }
}
