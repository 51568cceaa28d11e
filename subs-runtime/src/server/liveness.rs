//! Judges what comes from a client by the clock: pings, silence and the inbound rate.

use std::time::Duration;

use crate::config::Config;
use crate::shared::input_queue::message_cost;
use crate::util::RateLimit;
use crate::wire::ping::Pings;
use crate::wire::{CloseCode, Closed};

const PING_INTERVAL: Duration = Duration::from_secs(1);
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
    last_heard: Duration,
    /// Since when the link has not been read. Silence is then not the client's doing.
    pub unread_since: Option<Duration>,
    inbound: RateLimit,
    /// Bytes that the client could have sent while the link was not read.
    unread: Credit,
    /// Likewise while it was read and nothing came. A client can bring that about, so it is capped.
    unheard: Credit,
    /// When the last break began, and until when commands may be those that waited it out.
    last_break: Option<(Duration, Duration)>,
}

impl Liveness {
    /// The session has a new link. Its rates go on, and what piled up is excused from them.
    pub(super) fn reattach(&mut self, config: &Config, now: Duration) {
        // A client can break its link at will, so it can save up no more than one break's worth.
        let earliest = now.saturating_sub(config.reattach_window + config.silence_limit);
        let began = self.sent_since(now).min(self.last_heard).max(earliest);
        self.last_break = Some((began, now + CATCH_UP));
        (self.pings, self.unread_since) = Default::default();
        (self.next_ping, self.last_heard) = (now, now);
    }

    /// The earliest that a command which comes `now` may have been sent.
    pub(super) fn sent_since(&self, now: Duration) -> Duration {
        self.last_break.filter(|&(_, until)| now < until).map_or(now, |(began, _)| began)
    }

    /// Says for how long the link had not been read.
    pub(super) fn listen_from(&mut self, config: &Config, now: Duration) -> Option<Duration> {
        let span = now - self.unread_since.take()?;
        self.last_heard = now;
        self.excuse_unread(config, span, now);
        Some(span)
    }

    pub(super) fn stop_listening(&mut self, now: Duration) {
        self.unread_since.get_or_insert(now);
    }

    /// What a client sent while its link was not read arrives in one burst, and late.
    fn excuse_unread(&mut self, config: &Config, span: Duration, now: Duration) {
        self.unread.earn(config, span, now);
        self.excused_at = Some(now);
    }

    /// Call this as a message comes. A live client answers a ping in each interval, so a longer
    /// gap is a stalled network, and what piled up follows. The rate's own burst covers the rest.
    pub(super) fn hear(&mut self, config: &Config, now: Duration) {
        let stall =
            now.saturating_sub(std::mem::replace(&mut self.last_heard, now) + PING_INTERVAL);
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

    /// Counts a message against the inbound rate.
    pub(super) fn charge(
        &mut self,
        len: usize,
        config: &Config,
        now: Duration,
    ) -> Result<(), Closed> {
        let rate = config.max_inbound_bytes_per_second;
        let cost = message_cost(len) as u64;
        if self.inbound.allow_since(cost, rate as u64, self.sent_since(now), now)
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

    /// Acts on the timer, and says when to set it for next.
    pub(super) fn on_timer(&mut self, config: &Config, now: Duration) -> Result<Duration, Closed> {
        let last_heard = self.unread_since.map_or(self.last_heard, |_| now);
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
            self.pings.ping_due |= self.unread_since.is_some();
            self.next_ping = now + PING_INTERVAL.min(config.silence_limit / 4);
        }
        Ok(self.next_ping.min(last_heard + config.silence_limit))
    }

    /// The whole process was paused, which is not the client's doing.
    pub(super) fn forgive_pause(&mut self, config: &Config, pause: Duration, now: Duration) {
        self.last_heard = now.min(self.last_heard + pause);
        if self.unread_since.is_none() {
            self.excuse_unread(config, pause, now);
        }
    }
}
