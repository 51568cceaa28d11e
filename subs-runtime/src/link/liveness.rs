//! Judges one session's link by the clock: lag, stall, silence and inbound rate. It is told the time.

use std::collections::VecDeque;
use std::time::Duration;

use crate::hub::Config;
use crate::hub::rate::RateLimit;
use crate::hub::seam::message_cost;
use crate::wire::ping::Pings;
use crate::wire::{CloseCode, Closed};

const PING_INTERVAL: Duration = Duration::from_secs(1);
/// A timer this late means that the process was paused, which is not the client's doing.
const PAUSE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Liveness {
    pub pings: Pings,
    next_ping: Duration,
    /// When each unacknowledged frame was sent, oldest first.
    unacknowledged: VecDeque<Duration>,
    acknowledged: u32,
    sending: bool,
    /// Whether the oldest unacknowledged frame is older than the lag limit.
    pub lagging: bool,
    /// Since when it has been sending or lagging without a break.
    blocked_since: Option<Duration>,
    /// Whether that is the stall limit or longer.
    pub overdue: bool,
    /// `None` while the link is not being read, when silence is not the client's doing.
    last_heard: Option<Duration>,
    inbound: RateLimit,
}

impl Liveness {
    pub(super) fn start_send(&mut self, is_frame: bool, now: Duration) {
        self.sending = true;
        self.blocked_since.get_or_insert(now);
        if is_frame {
            self.unacknowledged.push_back(now);
        }
    }

    pub(super) fn end_send(&mut self, config: &Config, now: Duration) {
        self.sending = false;
        self.judge(config, now);
    }

    pub(super) fn listen_from(&mut self, now: Duration) {
        self.last_heard = Some(now);
    }

    pub(super) fn stop_listening(&mut self) {
        self.last_heard = None;
    }

    /// Takes an `ACK`, and tells whether it acknowledged anything new.
    pub(super) fn acknowledge(
        &mut self,
        frames: u32,
        config: &Config,
        now: Duration,
    ) -> Result<bool, Closed> {
        let new = frames.wrapping_sub(self.acknowledged) as usize;
        if new > self.unacknowledged.len() {
            return Err(Closed::by_server(
                CloseCode::PROTOCOL_ERROR,
                "an ACK of frames that were never sent",
            ));
        }
        self.unacknowledged.drain(..new);
        self.acknowledged = frames;
        self.judge(config, now);
        Ok(new > 0)
    }

    /// Counts a message against the inbound rate.
    pub(super) fn charge(
        &mut self,
        len: usize,
        config: &Config,
        now: Duration,
    ) -> Result<(), Closed> {
        let rate = config.max_inbound_bytes_per_second;
        if self
            .inbound
            .allow(message_cost(len) as u64, rate as u64, now)
        {
            return Ok(());
        }
        Err(Closed::by_server(
            CloseCode::RATE_EXCEEDED,
            format_args!("more than {rate} bytes a second"),
        ))
    }

    fn judge(&mut self, config: &Config, now: Duration) {
        self.lagging = self
            .unacknowledged
            .front()
            .is_some_and(|&sent| now >= sent + config.lag_limit);
        self.blocked_since =
            (self.sending || self.lagging).then(|| self.blocked_since.unwrap_or(now));
        self.overdue = self
            .blocked_since
            .is_some_and(|since| now >= since + config.stall_limit);
    }

    /// Acts on the timer that was set for `due`, and says when to set it for next.
    pub(super) fn on_timer(
        &mut self,
        config: &Config,
        due: Duration,
        now: Duration,
    ) -> Result<Duration, Closed> {
        let late = now.saturating_sub(due);
        if late > PAUSE {
            self.forgive(late, now);
        }
        if self
            .last_heard
            .is_some_and(|heard| now >= heard + config.silence_limit)
        {
            let limit = config.silence_limit;
            return Err(Closed::by_server(
                CloseCode::SILENT,
                format_args!("nothing heard for {limit:?}"),
            ));
        }
        if now >= self.next_ping {
            self.pings.ask(now);
            self.next_ping = now + PING_INTERVAL.min(config.silence_limit / 4);
        }
        self.judge(config, now);

        // What has not begun yet cannot be due sooner than its limit from now, so nothing that
        // happens before the timer needs to move it.
        let deadlines = [
            self.unacknowledged
                .front()
                .copied()
                .filter(|_| !self.lagging)
                .unwrap_or(now)
                + config.lag_limit,
            self.blocked_since.filter(|_| !self.overdue).unwrap_or(now) + config.stall_limit,
            self.last_heard.unwrap_or(now) + config.silence_limit,
        ];
        Ok(deadlines.into_iter().fold(self.next_ping, Duration::min))
    }

    fn forgive(&mut self, pause: Duration, now: Duration) {
        if !self.lagging {
            self.unacknowledged.iter_mut().for_each(|sent| *sent = now);
        }
        for since in [&mut self.blocked_since, &mut self.last_heard]
            .into_iter()
            .flatten()
        {
            *since = now.min(*since + pause);
        }
        self.pings.forgive(now);
    }
}
