//! All that a tick works on, and the order of its stages. Nothing here is generic, so it is
//! compiled once and not in every game.

use std::sync::Arc;

use crate::config::Config;
use crate::hub::deliver::{Sessions, Shard, Slots, TickContext};
use crate::hub::emit::Batch;
use crate::hub::ingest::Ingest;
use crate::hub::log::Log;
use crate::hub::replicate::RawStates;
use crate::hub::route::Routes;
use crate::hub::world::{Entities, Groups, Views};
use crate::schema::Descriptor;
use crate::shared::SessionShared;
use crate::stats::{Metrics, TickReport, Traffic};
use crate::util::simd::Lanes;

pub(crate) struct TickState {
    /// The tick that is being built.
    pub tick: u64,
    pub views: Views,
    pub sessions: Sessions,
    pub entities: Entities,
    pub groups: Groups,
    pub metrics: Metrics,
    /// What each worker emitted, in the order of workers.
    pub batches: Vec<Batch>,
    pub raw_states: RawStates,
    descriptors: &'static [Descriptor],
    lanes: Lanes,
    log: Log,
    /// Room to put the net ids into one event.
    finished: Vec<u8>,
    routes: Routes,
    shards: Vec<Shard>,
    /// Events abandoned since the last tick, which the next report includes.
    abandoned: u64,
}

impl TickState {
    pub(crate) fn new(
        config: &Config,
        events: &'static [Descriptor],
        commands: &[Descriptor],
    ) -> Self {
        Self {
            tick: config.first_tick,
            views: Views::default(),
            sessions: Sessions::default(),
            entities: Entities::default(),
            groups: Groups::default(),
            metrics: Metrics::new(events, commands),
            batches: Vec::new(),
            raw_states: RawStates::default(),
            descriptors: events,
            lanes: Lanes::detect(config.simd),
            finished: Vec::new(),
            log: Log::new(config.log_ticks),
            routes: Routes::default(),
            shards: vec![Shard::default()],
            abandoned: 0,
        }
    }

    /// Does nothing for a session that is here already.
    pub(crate) fn admit(&mut self, shared: Arc<SessionShared>) {
        self.views.admit(shared.session);
        self.sessions.admit(shared);
    }

    /// Counts events that were waiting for a session when it left.
    pub(crate) fn count_abandoned(&mut self, events: u64) {
        self.metrics.hub.traffic.abandoned += events;
        self.abandoned += events;
    }

    pub(crate) fn run_tick(&mut self, config: &Config) -> TickReport {
        let before = self.metrics.hub;
        Ingest {
            descriptors: self.descriptors,
            entities: &self.entities,
            groups: &self.groups,
            views: &self.views,
            events: self.log.start_tick(self.tick, before.traffic.waiting() > 0),
            finished: &mut self.finished,
            routes: &mut self.routes,
            metrics: &mut self.metrics,
        }
        .run(&self.batches);

        // A despawn is a follower's last chance to learn where its entity was.
        if self.routes.has_sources() || self.entities.any_despawned() {
            self.views.catch_up(&self.entities);
        }
        let mut traffic = self.deliver(config);

        let totals = &mut self.metrics.hub;
        totals.traffic.add(&traffic);
        traffic.abandoned += std::mem::take(&mut self.abandoned);
        totals.state_overflows += self.raw_states.overflows;
        let (emitted, dropped) = (totals.emitted - before.emitted, totals.dropped - before.dropped);
        let report = TickReport { tick: self.tick, emitted, dropped, traffic };
        self.metrics.log(self.tick, config.tick_rate);
        self.raw_states.clear();
        self.entities.end_tick();
        self.groups.end_tick();
        self.tick += 1;
        report
    }

    fn deliver(&mut self, config: &Config) -> Traffic {
        self.shards.iter_mut().for_each(Shard::reclaim);
        let context = TickContext {
            tick: self.tick,
            config,
            lanes: self.lanes,
            descriptors: self.descriptors,
            log: &self.log,
            events: self.log.events_of(self.tick),
            routes: &self.routes,
            raw_states: &self.raw_states,
            stall_ticks: config.ticks_in(config.stall_limit),
        };
        let mut traffic = Traffic::default();
        self.shards.resize_with(shard_count(config, self.views.slots()), Shard::default);
        run_shards(&mut self.shards, &context, self.sessions.all_slots(self.views.by_slot()));
        for shard in &self.shards {
            shard.report(&mut traffic, &mut self.metrics);
        }
        traffic
    }
}

#[cfg(not(feature = "rayon"))]
fn shard_count(_: &Config, _: usize) -> usize {
    1
}

#[cfg(feature = "rayon")]
fn shard_count(config: &Config, slots: usize) -> usize {
    /// With fewer sessions than this for each, waking more threads costs more than it saves.
    const MIN_SLOTS_PER_SHARD: usize = 512;
    if config.parallel {
        (slots / MIN_SLOTS_PER_SHARD).clamp(1, rayon::current_num_threads())
    } else {
        1
    }
}

fn run_shards(shards: &mut [Shard], context: &TickContext<'_>, slots: Slots<'_>) {
    #[cfg(feature = "rayon")]
    if shards.len() > 1 {
        let share = slots.rows.len() * (shards.len() / 2) / shards.len();
        let (low, high) = slots.split_at_row(share);
        let (low_shards, high_shards) = shards.split_at_mut(shards.len() / 2);
        rayon::join(
            || run_shards(low_shards, context, low),
            || run_shards(high_shards, context, high),
        );
        return;
    }
    shards[0].run(context, slots);
}
