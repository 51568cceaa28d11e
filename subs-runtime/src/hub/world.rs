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
use super::sessions::{Session, Sessions};
use super::state::States;
use super::stats::{TickReport, Traffic};
use crate::schema::Descriptor;

/// With fewer sessions than this for each, waking more threads costs more than it saves.
#[cfg(feature = "rayon")]
const MIN_SLOTS_PER_SHARD: usize = 512;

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
    log: Log,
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
            page: self.log.blank_page(self.tick),
            routes: &mut self.routes,
            ledger: &mut self.ledger,
        }
        .run(&self.batches);

        // A despawn is a follower's last chance to learn where its entity was.
        if self.routes.has_probes() || self.entities.any_despawned() {
            for view in &mut self.sessions.views {
                view.interest
                    .catch_up(|entity| self.entities.place_of(entity));
            }
        }
        let traffic = self.deliver(config);

        let totals = &mut self.ledger.hub;
        totals.traffic.add(&traffic);
        totals.state_overflows += self.states.overflows;
        let (emitted, dropped) = (
            totals.emitted - before.emitted,
            totals.dropped - before.dropped,
        );
        let report = TickReport {
            tick: self.tick,
            emitted,
            dropped,
            traffic,
        };
        self.ledger.log(self.tick, config.tick_rate);
        self.states.clear();
        self.entities.end_tick();
        self.groups.end_tick();
        self.tick += 1;
        report
    }

    fn deliver(&mut self, config: &Config) -> Traffic {
        let round = Round {
            tick: self.tick,
            config,
            descriptors: self.descriptors,
            log: &self.log,
            page: self.log.page(self.tick),
            routes: &self.routes,
            states: &self.states,
            stall_ticks: config.ticks_in(config.stall_limit),
        };
        let mut traffic = Traffic::default();
        for shard in run_shards(&mut self.shards, &round, &mut self.sessions) {
            shard.report(&mut traffic, &mut self.ledger);
        }
        traffic
    }

    pub(super) fn each_session(&mut self) -> impl Iterator<Item = &mut Session> {
        self.sessions.by_slot.iter_mut().flatten()
    }
}

/// Gives the shards that ran.
fn run_shards<'a>(
    shards: &'a mut Vec<Shard>,
    round: &Round<'_>,
    sessions: &mut Sessions,
) -> &'a [Shard] {
    #[cfg(feature = "rayon")]
    if round.config.parallel && sessions.slots() >= 2 * MIN_SLOTS_PER_SHARD {
        use rayon::prelude::*;

        let wanted = rayon::current_num_threads().min(sessions.slots() / MIN_SLOTS_PER_SHARD);
        let len = sessions.slots().div_ceil(wanted);
        shards.resize_with(sessions.slots().div_ceil(len), Shard::default);
        let ranges = sessions
            .views
            .par_chunks(len)
            .zip(sessions.by_slot.par_chunks_mut(len));
        (shards.par_iter_mut().zip(ranges).enumerate()).for_each(
            |(index, (shard, (views, sessions)))| shard.run(round, index * len, views, sessions),
        );
        return shards;
    }
    shards.truncate(1);
    shards[0].run(round, 0, &sessions.views, &mut sessions.by_slot);
    shards
}
