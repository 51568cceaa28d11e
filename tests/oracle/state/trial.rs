//! Plays one script to the model and to several real hubs.
//!
//! The first hub's frames are checked. The others take other paths, and must make the same bytes.

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::ops::Range;
use std::rc::Rc;

use subs_runtime::Traffic;
use subs_runtime::prelude::*;

use super::events::Event;
use super::holdings::Truth;
use super::rig::{Rig, config};
use super::script::{Action, Crowd, Limits, Script, Write};
use super::session::{Moment, Phase, Session};
use super::set::Set;
use super::tally::{Counts, Tally};
use super::world::{View, World};
use crate::script::{Player, Size};
use crate::trial::{Blame, setting};

/// How many entities each session is asked about in a tick.
const SAMPLE: u64 = 12;
/// Once nothing happens any more, every session must have all that it should within so many ticks.
const TICKS_TO_CONVERGE: u32 = 2000;

/// What sets a hub on one of its paths.
pub(super) type Path = fn(Config) -> Config;

/// Runs the world of each seed. Gives `None` if `SEED=n` has chosen one; `WORLDS=n` runs that many.
pub(super) fn run(seeds: Range<u64>, sizes: &[Size], paths: &[Path]) -> Option<Tally> {
    // The connections of wire 1.0 need timers, which never fire here.
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().start_paused(true).build().unwrap();
    let _inside = runtime.enter();
    let mut tally = Tally::default();
    let mut play = |seed| play(seed, sizes[seed as usize % sizes.len()], paths, &mut tally);
    if let Some(seed) = setting("SEED") {
        play(seed);
        return None;
    }
    let end = setting("WORLDS").map_or(seeds.end, |worlds| seeds.start + worlds);
    (seeds.start..end).for_each(play);
    Some(tally)
}

fn play(seed: u64, size: Size, paths: &[Path], tally: &mut Tally) {
    let mut script = Script::new(seed, size);
    let limits = script.limits;
    let world = format!("the world of SEED={seed}: {size:?} {limits:?} {:?}", script.land.terrain);
    let _blame = Blame(|| world.clone());
    tally.counts.clear();
    let mut trial = Trial {
        rigs: paths.iter().map(|path| Rig::new(path(config(limits)))).collect(),
        limits,
        ids: size.entities,
        tick: limits.first_tick,
        world: World::default(),
        sessions: BTreeMap::new(),
        emitted: Vec::new(),
        reported: [0; 6],
        departed: [0; 6],
        tally,
    };
    script.opening().into_iter().for_each(|action| trial.act(action));
    for _ in 0..size.ticks {
        script.tick().into_iter().for_each(|action| trial.act(action));
        trial.tick();
    }
    trial.converge();
    for actions in script.ending() {
        actions.into_iter().for_each(|action| trial.act(action));
        trial.tick();
    }
    trial.converge();
    trial.check_totals();
}

fn add(totals: &mut [u64; 6], t: Traffic) {
    let counts = [t.entries, t.changes, t.exits, t.held_back, t.frames, t.bytes];
    totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
}

/// What every hub gives.
#[track_caller]
fn agreed<T: PartialEq + Debug>(rigs: &mut [Rig], mut ask: impl FnMut(&mut Rig) -> T) -> T {
    let first = ask(&mut rigs[0]);
    for (path, rig) in rigs.iter_mut().enumerate().skip(1) {
        assert_eq!(ask(rig), first, "path {path} differs from the first");
    }
    first
}

struct Trial<'a> {
    rigs: Vec<Rig>,
    limits: Limits,
    /// Entity ids are mostly below this.
    ids: u64,
    tick: u64,
    world: World,
    sessions: BTreeMap<Player, Session>,
    emitted: Vec<Set>,
    /// The sums of the ticks' reports, and of the totals of the sessions that have left.
    reported: [u64; 6],
    departed: [u64; 6],
    tally: &'a mut Tally,
}

impl Trial<'_> {
    fn act(&mut self, mut action: Action) {
        match action {
            Action::Join { is_old } => {
                let player = self.rigs[0].sessions.len();
                let welcome = agreed(&mut self.rigs, |rig| rig.join(is_old));
                self.sessions.insert(player, Session::new(self.limits, is_old, &welcome));
            }
            Action::Leave(player) => self.leave(player),
            Action::Stall(player) => {
                let session = self.sessions.get_mut(&player);
                if let Some(session) = session.filter(|session| session.phase == Phase::Open) {
                    session.is_stalled = true;
                }
            }
            Action::Resume(player) => self.resume(player),
            Action::Kick(player) => {
                self.resume(player);
                match self.sessions.get_mut(&player) {
                    // Its connection would end by itself.
                    Some(session) if session.is_old() => return,
                    Some(session) if session.phase == Phase::Open => session.phase = Phase::Kicked,
                    _ => {}
                }
            }
            Action::SetOwner(_, ref mut player)
            | Action::Show(_, Crowd::Only(ref mut player))
            | Action::Unshow(_, Crowd::Only(ref mut player)) => {
                // It may be about to join.
                *player %= self.rigs[0].sessions.len();
            }
            Action::Write(entity, Write::Set(ref state))
            | Action::WorkerWrite(_, entity, Write::Set(ref state))
                if entity != EntityId::NONE =>
            {
                self.tally.emit(state.name(), !state.is_valid());
            }
            Action::Emit(ref event) => self.emitted.push(event.clone()),
            _ => {}
        }
        self.world.apply(&action);
        self.rigs.iter_mut().for_each(|rig| rig.act(&action));
    }

    fn resume(&mut self, player: Player) {
        let Some(session) = self.sessions.get_mut(&player) else { return };
        let _blame = Blame(|| format!("the frames of player {player}"));
        session.is_stalled = false;
        session.check(&agreed(&mut self.rigs, |rig| rig.frames(player)), self.tally);
    }

    fn leave(&mut self, player: Player) {
        self.resume(player);
        if let Some(session) = self.sessions.remove(&player) {
            add(&mut self.departed, session.traffic);
            self.rigs.iter_mut().for_each(|rig| rig.leave(player));
            self.world.remove(player);
        }
    }

    /// Some entities, and others in the next tick.
    fn sample(&self, player: Player) -> impl Iterator<Item = EntityId> + use<> {
        let (first, ids) = (self.tick % self.ids * SAMPLE + player as u64, self.ids);
        (0..SAMPLE.min(ids)).map(move |offset| EntityId::new((first + offset) % ids))
    }

    fn check_sees(&self) {
        let Rig { hub, sessions, .. } = &self.rigs[0];
        for (player, &session) in sessions.iter().enumerate() {
            for id in self.sample(player) {
                let sees = self.world.sees(player, id);
                assert_eq!(
                    hub.sees(session, id),
                    sees,
                    "player {player}, {id:?}, tick {}",
                    self.tick
                );
            }
        }
    }

    fn tick(&mut self) {
        self.check_sees();
        let (tick, limits) = (self.tick, self.limits);
        let report = agreed(&mut self.rigs, |rig| rig.tick(limits));
        add(&mut self.reported, report.traffic);
        self.world.settle(tick);
        let mut events = Vec::new();
        for event in std::mem::take(&mut self.emitted) {
            let is_dropped = self.world.is_dropped(&event);
            self.tally.emit(event.name(), is_dropped);
            if !is_dropped {
                events.push((Rc::new(Event::new(&event, tick, &self.world)), event));
            }
        }

        let (ending, mut truths) = (Rc::new(self.world.ending()), Vec::new());
        for (&player, session) in &self.sessions {
            let heard = events.iter().filter(|(_, event)| self.world.hears(player, event));
            let heard: Vec<_> = heard.map(|(event, _)| Rc::clone(event)).collect();
            let has_interest = !session.is_old() && self.world.has_interest(player);
            truths.push((player, Truth { tick, view: self.view(player), has_interest }, heard));
        }
        self.world.end_tick();
        for (player, truth, heard) in truths {
            let traffic = agreed(&mut self.rigs, |rig| {
                rig.hub.session_stats(rig.sessions[player]).unwrap().traffic
            });
            let Rig { hub, sessions, .. } = &self.rigs[0];
            let holds = |id| (self.world.net_id(id), hub.holds(sessions[player], id));
            let holds = self.sample(player).map(holds).collect();
            self.record(
                player,
                Moment { truth, ending: Rc::clone(&ending), heard, traffic, holds },
            );
        }
        self.check_world();
        self.tick += 1;
    }

    fn view(&self, player: Player) -> View {
        if self.sessions[&player].is_old() { View::new() } else { self.world.view(player) }
    }

    fn record(&mut self, player: Player, moment: Moment) {
        let session = self.sessions.get_mut(&player).unwrap();
        if session.phase == Phase::Closed {
            return assert_eq!(moment.traffic, session.traffic, "player {player} is closed");
        }
        session.moments.push_back(moment);
        if !session.is_stalled {
            self.resume(player);
        }
        let phase = &mut self.sessions.get_mut(&player).unwrap().phase;
        if *phase == Phase::Kicked {
            *phase = Phase::Closed;
        }
    }

    fn check_world(&self) {
        let (hub, world) = (&self.rigs[0].hub, &self.world);
        for id in (0..self.ids).map(EntityId::new) {
            assert_eq!(hub.net_id(id).map_or(0, NetId::get), world.net_id(id), "{id:?}");
        }
        let stats = hub.stats();
        assert_eq!((stats.entities, stats.ignored_calls), (world.entities(), world.ignored_calls));
    }

    /// Lets nothing more happen, until a tick has sent nothing.
    fn converge(&mut self) {
        let players: Vec<Player> = self.sessions.keys().copied().collect();
        players.iter().for_each(|&player| self.resume(player));
        let is_quiet = (0..TICKS_TO_CONVERGE).any(|_| {
            let before = self.reported;
            self.tick();
            self.reported == before
        });
        assert!(is_quiet, "the hub never stops sending");
        for (&player, session) in &self.sessions {
            let _blame = Blame(|| format!("the replica of player {player}"));
            if session.phase == Phase::Open {
                session.check_converged(&self.view(player));
            }
        }
    }

    fn check_totals(&mut self) {
        let (mut of_sessions, mut of_hub) = (self.departed, [0; 6]);
        self.sessions.values().for_each(|session| add(&mut of_sessions, session.traffic));
        add(&mut of_hub, agreed(&mut self.rigs, |rig| rig.hub.stats()).traffic);
        assert_eq!([of_hub, self.reported], [of_sessions; 2]);
        for stats in agreed(&mut self.rigs, |rig| rig.hub.event_stats().to_vec()) {
            let (emitted, dropped) = (stats.emitted, stats.dropped);
            let real = Counts { emitted, dropped, delivered: stats.delivered, bytes: stats.bytes };
            let model = self.tally.counts.get(stats.name).copied().unwrap_or_default();
            assert_eq!(real, model, "{}", stats.name);
        }
    }
}
