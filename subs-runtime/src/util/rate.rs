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
    #[cfg(feature = "tcp")]
    pub(crate) fn allow(&mut self, amount: u64, per_second: u64, now: Duration) -> bool {
        self.allow_since(amount, per_second, now, now)
    }

    /// Whether it is as good as new.
    #[cfg(feature = "tcp")]
    pub(crate) fn is_paid(&self, now: Duration) -> bool {
        self.paid_at <= now
    }

    /// For an `amount` that may have been waiting `since` an earlier time.
    pub(crate) fn allow_since(
        &mut self,
        amount: u64,
        per_second: u64,
        since: Duration,
        now: Duration,
    ) -> bool {
        let Some(nanos) = amount.saturating_mul(1_000_000_000).checked_div(per_second) else {
            return false;
        };
        let paid_at = self.paid_at.max(since) + Duration::from_nanos(nanos);
        let allowed = paid_at <= now + SECOND;
        if allowed {
            self.paid_at = paid_at;
        }
        allowed
    }
}
