//! Round-trip time from `PING` and `PONG`, the same on both sides.

use std::time::Duration;

use super::message::{self, NUMBERED_LEN, PING, PONG};

#[derive(Default)]
pub(crate) struct Pings {
    /// The number of the latest ping.
    number: u32,
    /// Whether it is to be sent, or sent again.
    pub ping_due: bool,
    pong_due: Option<u32>,
    /// When the unanswered ping was asked for.
    asked_at: Option<Duration>,
    round_trip: Option<Duration>,
}

impl Pings {
    /// Queues a ping, unless one is unanswered.
    pub(crate) fn ask(&mut self, now: Duration) {
        if self.asked_at.is_none() {
            self.number = self.number.wrapping_add(1);
            self.asked_at = Some(now);
            self.ping_due = true;
        }
    }

    pub(crate) fn on_ping(&mut self, number: u32) {
        self.pong_due = Some(number);
    }

    /// The round trip of our ping, if the pong answers it.
    pub(crate) fn on_pong(&mut self, number: u32, now: Duration) -> Option<Duration> {
        let asked_at = self.asked_at.take_if(|_| number == self.number)?;
        Some(now.saturating_sub(asked_at))
    }

    pub(crate) fn add_sample(&mut self, sample: Duration) {
        // Samples are a second apart, so they weigh more than TCP's eighth.
        self.round_trip = Some(self.round_trip.map_or(sample, |known| (known * 3 + sample) / 4));
    }

    #[cfg(feature = "tcp")]
    pub(crate) fn has_message(&self) -> bool {
        self.pong_due.is_some() || self.ping_due
    }

    pub(crate) fn next_message(&mut self) -> Option<[u8; NUMBERED_LEN]> {
        if let Some(number) = self.pong_due.take() {
            return Some(message::numbered(PONG, number));
        }
        std::mem::take(&mut self.ping_due).then(|| message::numbered(PING, self.number))
    }

    pub(crate) fn round_trip(&self) -> Option<Duration> {
        self.round_trip
    }
}
