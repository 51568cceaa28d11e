//! The frames in flight: when to ask for an `ACK`, and whether the link lags or has stalled.

use std::collections::VecDeque;
use std::time::Duration;

use super::window::Window;
use crate::config::Config;
use crate::wire::{CloseCode, Closed};

/// How often a stream of frames asks for an `ACK`, which costs the server about as much as a frame.
const ACK_INTERVAL: Duration = Duration::from_millis(200);
/// Sessions whose streams start in one tick ask by turns in this many groups, or all their `ACK`s
/// would come at once, and delay that tick's frames.
const ACK_GROUPS: u32 = 8;
/// It also asks after this many bytes, so that a slow link shows its progress.
const ACK_BYTES: u64 = 16 << 10;
/// A client that acknowledges this much is not stalled. One that trickles less is.
const PROGRESS_BYTES: u64 = 16 << 10;

/// Frames and their bytes, from the start of the session.
#[derive(Clone, Copy, Default)]
struct Total {
    /// Modulo 2^32, as in an `ACK`.
    frames: u32,
    bytes: u64,
}

/// Frames that one `ACK` is to cover.
struct Stretch {
    end: Total,
    first_sent: Duration,
    /// Only the last stretch may not have asked yet.
    asked_at: Option<Duration>,
}

/// What the hub is to make of the link.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Verdict {
    /// It wants no frame.
    pub is_held: bool,
    /// It has made no progress for the stall limit.
    pub is_overdue: bool,
    pub event_room: Option<usize>,
}

#[derive(Default)]
pub(super) struct Flow {
    pub window: Window,
    /// Those that are not acknowledged, oldest first.
    stretches: VecDeque<Stretch>,
    sent: Total,
    acknowledged: Total,
    asked_bytes: u64,
    last_asked: Duration,
    /// How much sooner a new stream asks for the second time.
    stagger: Duration,
    /// How long the last `ACK` took.
    ack_delay: Option<Duration>,
    /// When to ask by a message of its own, unless a frame has asked by then.
    pub ask_by: Option<Duration>,
    is_request_due: bool,
    is_sending: bool,
    /// Whether the oldest unacknowledged frame is older than the lag limit.
    is_lagging: bool,
    /// Since when it has been sending or lagging with no break and no progress, and the bytes that
    /// were acknowledged then.
    blocked: Option<(Duration, u64)>,
    is_overdue: bool,
}

impl Flow {
    /// For a link of a session whose client has had so many `frames` on earlier ones.
    pub(super) fn new(slot: usize, frames: u32) -> Self {
        let total = Total { frames, bytes: 0 };
        let stagger = ACK_INTERVAL / ACK_GROUPS * (slot as u32 % ACK_GROUPS);
        Self { sent: total, acknowledged: total, stagger, ..Self::default() }
    }

    pub(super) fn verdict(&self) -> Verdict {
        let in_flight = self.asked_bytes.saturating_sub(self.acknowledged.bytes);
        let is_full = self.window.bytes().is_some_and(|window| in_flight >= window as u64);
        Verdict {
            is_held: self.is_lagging || is_full,
            is_overdue: self.is_overdue,
            event_room: self.window.event_room(),
        }
    }

    /// The slower the answers, the more often it asks, so that waiting to ask makes no frame late.
    fn ack_interval(&self, config: &Config) -> Duration {
        let spare = self.ack_delay.map(|delay| config.lag_limit.saturating_sub(delay));
        (spare.unwrap_or_default() / 5).min(ACK_INTERVAL)
    }

    /// Counts a frame, and tells whether it is to ask for an `ACK`.
    pub(super) fn add_frame(
        &mut self,
        config: &Config,
        len: usize,
        must_ask: bool,
        now: Duration,
    ) -> bool {
        self.sent =
            Total { frames: self.sent.frames.wrapping_add(1), bytes: self.sent.bytes + len as u64 };
        let open = self.stretches.back_mut().filter(|last| last.asked_at.is_none());
        let is_stream = open.map(|open| open.end = self.sent).is_some();
        if !is_stream {
            self.stretches.push_back(Stretch { end: self.sent, first_sent: now, asked_at: None });
        }
        let interval = self.ack_interval(config);
        let asks = must_ask
            || now >= self.last_asked + interval
            || self.sent.bytes >= self.asked_bytes + ACK_BYTES
            || self.window.bytes().is_some();
        if asks {
            let is_new = self.ack_delay.is_none() || now >= self.last_asked + 2 * ACK_INTERVAL;
            self.ask(now);
            if is_new {
                self.last_asked = now.saturating_sub(self.stagger);
            }
        }
        // In a stream the timer then only ever moves later, which is cheap.
        if is_stream || !asks {
            self.ask_by.get_or_insert(self.last_asked + interval * 3 / 2);
        }
        asks
    }

    /// Tells whether there was anything to ask about.
    fn ask(&mut self, now: Duration) -> bool {
        (self.ask_by, self.is_request_due) = (None, false);
        let open = self.stretches.back_mut().filter(|last| last.asked_at.is_none());
        let Some(open) = open else { return false };
        (open.asked_at, self.last_asked, self.asked_bytes) = (Some(now), now, self.sent.bytes);
        true
    }

    /// Tells whether an `ACK_REQUEST` is to be sent now.
    pub(super) fn take_request(&mut self, now: Duration) -> bool {
        self.is_request_due && self.ask(now)
    }

    pub(super) fn start_send(&mut self, now: Duration) {
        self.is_sending = true;
        self.blocked.get_or_insert((now, self.acknowledged.bytes));
    }

    pub(super) fn end_send(&mut self) {
        self.is_sending = false;
    }

    /// Takes an `ACK`, and tells whether it acknowledged anything new.
    pub(super) fn acknowledge(
        &mut self,
        frames: u32,
        config: &Config,
        now: Duration,
    ) -> Result<bool, Closed> {
        let before = self.acknowledged;
        let beyond = |frames: u32| frames.wrapping_sub(before.frames);
        if beyond(frames) > beyond(self.sent.frames) {
            let reason = "an ACK of frames that were never sent";
            return Err(Closed::by_server(CloseCode::PROTOCOL_ERROR, reason));
        }
        self.acknowledged.frames = frames;
        let (mut first_sent, mut asked_at) = (now, None);
        while let Some(stretch) =
            self.stretches.pop_front_if(|next| beyond(next.end.frames) <= beyond(frames))
        {
            self.acknowledged.bytes = stretch.end.bytes;
            (first_sent, asked_at) =
                (first_sent.min(stretch.first_sent), stretch.asked_at.or(asked_at));
        }
        if let Some(delay) = asked_at.map(|at| now.saturating_sub(at)) {
            self.ack_delay = Some(delay);
            self.window.on_ack(
                config,
                self.acknowledged.bytes - before.bytes,
                first_sent,
                delay,
                now,
            );
        }
        let bytes = self.acknowledged.bytes;
        self.blocked = self
            .blocked
            .map(|old| if bytes >= old.1 + PROGRESS_BYTES { (now, bytes) } else { old });
        Ok(frames != before.frames)
    }

    /// `unread_since` is when the link was last read, if it is not being read.
    pub(super) fn judge(&mut self, config: &Config, unread_since: Option<Duration>, now: Duration) {
        self.is_lagging = self
            .stretches
            .front()
            .is_some_and(|oldest| now >= oldest.first_sent + config.lag_limit);
        self.blocked = (self.is_sending || self.is_lagging)
            .then(|| self.blocked.unwrap_or((now, self.acknowledged.bytes)));
        let read_until = unread_since.unwrap_or(now);
        self.is_overdue =
            self.blocked.is_some_and(|(since, _)| read_until >= since + config.stall_limit);
    }

    /// Acts on the timer, and says when the verdict may next change by itself.
    pub(super) fn on_timer(
        &mut self,
        config: &Config,
        unread_since: Option<Duration>,
        now: Duration,
    ) -> Duration {
        self.is_request_due |= self.ask_by.take_if(|due| now >= *due).is_some();
        self.judge(config, unread_since, now);
        // What has not begun yet cannot be due sooner than its limit from now, so nothing that
        // happens before the timer needs to move it.
        let oldest = self.stretches.front().filter(|_| !self.is_lagging);
        let blocked = self.blocked.filter(|_| !self.is_overdue && unread_since.is_none());
        let lag = oldest.map_or(now, |oldest| oldest.first_sent) + config.lag_limit;
        lag.min(blocked.map_or(now, |(since, _)| since) + config.stall_limit)
    }

    /// For so long a `span` no `ACK` could be read, so the stall limit has stood still.
    pub(super) fn excuse(&mut self, span: Duration, now: Duration) {
        self.blocked = self.blocked.map(|(since, bytes)| (now.min(since + span), bytes));
    }

    /// The whole process was paused, which is not the client's doing.
    pub(super) fn forgive_pause(&mut self, pause: Duration, now: Duration) {
        for stretch in self.stretches.iter_mut().filter(|_| !self.is_lagging) {
            (stretch.first_sent, stretch.asked_at) = (now, stretch.asked_at.and(Some(now)));
        }
        self.excuse(pause, now);
    }
}
