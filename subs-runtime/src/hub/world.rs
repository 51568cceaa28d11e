//! All that a tick works on, and the order of its stages. Nothing here is generic, so it is
//! compiled once and not in every game.

use super::Config;
use super::delivery::{Round, Shard};
use super::emitter::Batch;
use super::entities::Entities;
use super::groups::Groups;
use super::ingest::Ingest;
use super::ledger::Ledger;
use super::log::Log;
use super::routing::Routes;
use super::sessions::{Sessions, Slots};
use super::simd::Lanes;
use super::state::States;
use super::stats::{TickReport, Traffic};
use crate::schema::Descriptor;

pub(super) struct World {
    /// The tick that is being built.
    pub tick: u64,
    pub sessions: Sessions,
    pub entities: Entities,
    pub groups: Groups,
    pub ledger: Ledger,
    /// What each worker emitted, in the order of workers.
    pub batches: Vec<Batch>,
    pub states: States,
    descriptors: &'static [Descriptor],
    lanes: Lanes,
    log: Log,
    /// Room to put the net ids into one event.
    finished: Vec<u8>,
    routes: Routes,
    shards: Vec<Shard>,
}

impl World {
    pub(super) fn new(
        config: &Config,
        events: &'static [Descriptor],
        commands: &[Descriptor],
    ) -> Self {
        Self {
            tick: config.first_tick,
            sessions: Sessions::default(),
            entities: Entities::default(),
            groups: Groups::default(),
            ledger: Ledger::new(events, commands),
            batches: Vec::new(),
            states: States::default(),
            descriptors: events,
            lanes: Lanes::detect(config),
            finished: Vec::new(),
            log: Log::new(config.log_ticks),
            routes: Routes::default(),
            shards: vec![Shard::default()],
        }
    }

    pub(super) fn run_tick(&mut self, config: &Config) -> TickReport {
        let before = self.ledger.hub;
        Ingest {
            descriptors: self.descriptors,
            entities: &self.entities,
            groups: &self.groups,
            sessions: &self.sessions,
            page: self.log.blank_page(self.tick, before.traffic.waiting() > 0),
            finished: &mut self.finished,
            routes: &mut self.routes,
            ledger: &mut self.ledger,
        }
        .run(&self.batches);

        // A despawn is a follower's last chance to learn where its entity was.
        if self.routes.has_probes() || self.entities.any_despawned() {
            self.sessions.catch_up(&self.entities);
        }
        let traffic = self.deliver(config);

        let totals = &mut self.ledger.hub;
        totals.traffic.add(&traffic);
        totals.state_overflows += self.states.overflows;
        let (emitted, dropped) = (totals.emitted - before.emitted, totals.dropped - before.dropped);
        let report = TickReport { tick: self.tick, emitted, dropped, traffic };
        self.ledger.log(self.tick, config.tick_rate);
        self.states.clear();
        self.entities.end_tick();
        self.groups.end_tick();
        self.tick += 1;
        report
    }

    fn deliver(&mut self, config: &Config) -> Traffic {
        self.shards.iter_mut().for_each(Shard::reclaim);
        let round = Round {
            tick: self.tick,
            config,
            lanes: self.lanes,
            descriptors: self.descriptors,
            log: &self.log,
            page: self.log.page(self.tick),
            routes: &self.routes,
            states: &self.states,
            stall_ticks: config.ticks_in(config.stall_limit),
        };
        let mut traffic = Traffic::default();
        self.shards.resize_with(shard_count(config, self.sessions.slots()), Shard::default);
        run_shards(&mut self.shards, &round, self.sessions.all_slots());
        for shard in &self.shards {
            shard.report(&mut traffic, &mut self.ledger);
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

fn run_shards(shards: &mut [Shard], round: &Round<'_>, slots: Slots<'_>) {
    #[cfg(feature = "rayon")]
    if shards.len() > 1 {
        let share = slots.rows.len() * (shards.len() / 2) / shards.len();
        let (low, high) = slots.split_at_row(share);
        let (low_shards, high_shards) = shards.split_at_mut(shards.len() / 2);
        rayon::join(|| run_shards(low_shards, round, low), || run_shards(high_shards, round, high));
        return;
    }
    shards[0].run(round, slots);
}
