//! Bounds what arrives beside the messages' own bytes: pings, pongs and the headers of fragments.
//! The runtime sees none of those, so its limit on the rate does not cover them.

use tokio::time::Instant;

use super::header::MAX_HEADER_BYTES;

/// How much may arrive beyond the limit on a message.
const ALLOWANCE_BYTES: usize = 8 << 10;
/// How fast that comes back.
const BYTES_PER_SECOND: f64 = 1024.0;
/// A message pays for one header of the longest kind, and one more for each of these.
const FRAGMENT_BYTES: usize = 1 << 10;

pub(super) struct Overhead {
    /// What neither a message nor time has yet made up for.
    bytes: usize,
    /// Set once `bytes` is more than a header, so that plain messages need no clock.
    forgiven_at: Option<Instant>,
}

impl Overhead {
    pub(super) fn new() -> Self {
        Self { bytes: 0, forgiven_at: None }
    }

    /// Counts `bytes`, and says whether they are allowed beside a message that leaves
    /// `spare_bytes` of its limit.
    pub(super) fn add(&mut self, bytes: usize, spare_bytes: usize) -> bool {
        if self.bytes + bytes > MAX_HEADER_BYTES {
            let now = Instant::now();
            let since = self.forgiven_at.get_or_insert(now);
            let earned = ((now - *since).as_secs_f64() * BYTES_PER_SECOND) as usize;
            if earned > 0 {
                self.bytes = self.bytes.saturating_sub(earned);
                *since = now;
            }
        }
        self.bytes += bytes;
        self.bytes <= spare_bytes.saturating_add(ALLOWANCE_BYTES)
    }

    pub(super) fn pay(&mut self, message_len: usize) {
        let paid = MAX_HEADER_BYTES * (1 + message_len / FRAGMENT_BYTES);
        self.bytes = self.bytes.saturating_sub(paid);
        if self.bytes == 0 {
            self.forgiven_at = None;
        }
    }
}
