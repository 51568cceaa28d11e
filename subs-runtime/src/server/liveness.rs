//! Judges one session's link by the clock: lag, stall, silence and inbound rate. It is told the time.

use std::collections::VecDeque;
use std::time::Duration;

use crate::config::Config;
use crate::shared::input_queue::message_cost;
use crate::util::RateLimit;
use crate::wire::ping::Pings;
use crate::wire::{CloseCode, Closed};

const PING_INTERVAL: Duration = Duration::from_secs(1);
/// A timer this late means that the process was paused, which is not the client's doing.
const PAUSE: Duration = Duration::from_millis(250);
/// How long a client has to deliver what piled up while its link was not read, or was down.
const CATCH_UP: Duration = Duration::from_secs(10);

/// Bytes that a client may send beyond the inbound rate, until they lapse.
#[derive(Default)]
struct Credit {
    bytes: u64,
    lapses: Duration,
}

impl Credit {
    fn left(&self, now: Duration) -> u64 {
        if now < self.lapses { self.bytes } else { 0 }
    }

    fn earn(&mut self, config: &Config, span: Duration, now: Duration) {
        self.bytes = self.left(now).saturating_add(bytes_in(span, config));
        self.lapses = now + CATCH_UP;
    }

    fn spend(&mut self, cost: u64, now: Duration) -> bool {
        let left = self.left(now).checked_sub(cost);
        left.inspect(|&left| self.bytes = left).is_some()
    }
}

fn bytes_in(span: Duration, config: &Config) -> u64 {
    (span.as_secs_f64() * config.max_inbound_bytes_per_second as f64) as u64
}

#[derive(Default)]
pub(super) struct Liveness {
    pub pings: Pings,
    next_ping: Duration,
    /// When the link was last read again after a pause.
    excused_at: Option<Duration>,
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
    last_heard: Duration,
    /// Since when the link has not been read. Silence is then not the client's doing.
    held_since: Option<Duration>,
    inbound: RateLimit,
    /// Bytes that the client could have sent while the link was not read.
    unread: Credit,
    /// Likewise while it was read and nothing came. A client can bring that about, so it is capped.
    unheard: Credit,
    /// When the timer is set for.
    due: Duration,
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

    pub(super) fn listen_from(&mut self, config: &Config, now: Duration) {
        self.last_heard = now;
        if let Some(since) = self.held_since.take() {
            self.excuse_unread(config, now - since, now);
            // Its acknowledgements went unread too, so the stall limit has stood still.
            self.blocked_since = self.blocked_since.map(|at| now.min(at + (now - since)));
        }
    }

    pub(super) fn stop_listening(&mut self, now: Duration) {
        self.held_since.get_or_insert(now);
    }

    /// What a client sent while its link was not read arrives in one burst, and late.
    fn excuse_unread(&mut self, config: &Config, span: Duration, now: Duration) {
        self.unread.earn(config, span, now);
        self.excused_at = Some(now);
    }

    /// Call this as a message comes. A live client answers a ping in each interval, so a longer
    /// gap is a stalled network, and what piled up follows. The rate's own burst covers the rest.
    pub(super) fn excuse_gap(&mut self, config: &Config, now: Duration) {
        let stall = now.saturating_sub(self.last_heard + PING_INTERVAL);
        if !stall.is_zero() {
            self.unheard.earn(config, stall, now);
            let most = bytes_in(config.silence_limit, config);
            self.unheard.bytes = self.unheard.bytes.min(most);
        }
    }

    /// Takes a `PONG`, and tells whether it answers our ping.
    pub(super) fn on_pong(&mut self, number: u32, now: Duration) -> bool {
        let Some(sample) = self.pings.on_pong(number, now) else {
            return false;
        };
        // Of a ping from before a pause, nothing says how much of its time was the link's.
        if self.excused_at.is_none_or(|at| at <= now - sample) {
            self.pings.add_sample(sample);
        }
        true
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
        let cost = message_cost(len) as u64;
        if self.inbound.allow(cost, rate as u64, now)
            || self.unread.spend(cost, now)
            || self.unheard.spend(cost, now)
        {
            return Ok(());
        }
        Err(Closed::by_server(
            CloseCode::RATE_EXCEEDED,
            format_args!("more than {rate} bytes a second"),
        ))
    }

    fn judge(&mut self, config: &Config, now: Duration) {
        self.lagging =
            self.unacknowledged.front().is_some_and(|&sent| now >= sent + config.lag_limit);
        self.blocked_since =
            (self.sending || self.lagging).then(|| self.blocked_since.unwrap_or(now));
        let listened_until = self.held_since.unwrap_or(now);
        self.overdue =
            self.blocked_since.is_some_and(|since| listened_until >= since + config.stall_limit);
    }

    /// Acts on the timer, and says when to set it for next.
    pub(super) fn on_timer(&mut self, config: &Config, now: Duration) -> Result<Duration, Closed> {
        let last_heard = self.held_since.map_or(self.last_heard, |_| now);
        if now >= last_heard + config.silence_limit {
            let limit = config.silence_limit;
            return Err(Closed::by_server(
                CloseCode::SILENT,
                format_args!("nothing heard for {limit:?}"),
            ));
        }
        if now >= self.next_ping {
            self.pings.ask(now);
            // The answer waits unread, and the client must not take that for a dead server.
            self.pings.ping_due |= self.held_since.is_some();
            self.next_ping = now + PING_INTERVAL.min(config.silence_limit / 4);
        }
        self.judge(config, now);

        // What has not begun yet cannot be due sooner than its limit from now, so nothing that
        // happens before the timer needs to move it.
        let deadlines = [
            self.unacknowledged.front().copied().filter(|_| !self.lagging).unwrap_or(now)
                + config.lag_limit,
            self.blocked_since
                .filter(|_| !self.overdue && self.held_since.is_none())
                .unwrap_or(now)
                + config.stall_limit,
            last_heard + config.silence_limit,
        ];
        self.due = deadlines.into_iter().fold(self.next_ping, Duration::min);
        Ok(self.due)
    }

    /// Call this before anything else at `now`: after a pause, input may come before the timer.
    pub(super) fn forgive_pause(&mut self, config: &Config, now: Duration) {
        let pause = now.saturating_sub(self.due);
        if pause <= PAUSE {
            return;
        }
        self.due = now;
        if !self.lagging {
            self.unacknowledged.iter_mut().for_each(|sent| *sent = now);
        }
        for since in self.blocked_since.iter_mut().chain([&mut self.last_heard]) {
            *since = now.min(*since + pause);
        }
        if self.held_since.is_none() {
            self.excuse_unread(config, pause, now);
        }
    }
}
