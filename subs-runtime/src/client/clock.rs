//! Estimates the server's tick, as `docs/wire-sessions.md` describes.

use std::time::Duration;

/// How far the offset may fall at each `PONG`, so that it follows a server that runs slow.
const DRIFT_TICKS: f64 = 0.5;

pub(super) struct ServerClock {
    tick_rate: f64,
    /// The tick of a frame that would arrive at time zero by the fastest way.
    offset: f64,
    /// The highest sample of that since the last `PONG`.
    best: Option<f64>,
    shortest_round_trip: Option<Duration>,
    last_estimate: f64,
}

impl ServerClock {
    /// `building` is the tick in `WELCOME`.
    pub(super) fn new(tick_rate: u16, building: u64, now: Duration) -> Self {
        let tick_rate = f64::from(tick_rate);
        let offset = building as f64 - 1.0 - now.as_secs_f64() * tick_rate;
        Self { tick_rate, offset, best: None, shortest_round_trip: None, last_estimate: 0.0 }
    }

    fn ticks(&self, span: Duration) -> f64 {
        span.as_secs_f64() * self.tick_rate
    }

    fn sample(&mut self, tick: f64, now: Duration) {
        let sample = tick - self.ticks(now);
        self.best = Some(self.best.map_or(sample, |best| best.max(sample)));
        self.offset = self.offset.max(sample);
    }

    pub(super) fn on_frame(&mut self, tick: u64, now: Duration) {
        self.sample(tick as f64, now);
    }

    pub(super) fn on_pong(&mut self, building: Option<u64>, round_trip: Duration, now: Duration) {
        let shortest = self.shortest_round_trip.map_or(round_trip, |known| known.min(round_trip));
        self.shortest_round_trip = Some(shortest);
        let mut lowered = f64::NEG_INFINITY;
        if let Some(building) = building.map(|tick| tick as f64) {
            self.sample(building - 1.0, now);
            let at_most = building - self.ticks(now.saturating_sub(round_trip) + shortest);
            lowered = at_most.min(self.offset - DRIFT_TICKS);
        }
        self.offset = self.best.take().map_or(self.offset, |best| best.max(lowered));
    }

    pub(super) fn on_new_link(&mut self) {
        self.shortest_round_trip = None;
    }

    pub(super) fn estimate(&mut self, now: Duration) -> f64 {
        let on_its_way = self.shortest_round_trip.unwrap_or_default() / 2;
        self.last_estimate = self.last_estimate.max(self.offset + self.ticks(now + on_its_way));
        self.last_estimate
    }
}
