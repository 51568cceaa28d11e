//! The server's game. It says what is so and what happened; the hub works out who is told.

use std::collections::{BTreeMap, HashMap};
use std::f32::consts::TAU;

use fastrand::Rng;
use subs_runtime::Traffic;
use subs_runtime::prelude::*;

use crate::events::*;

const SQUADS: u8 = 50;
const VIEW_RADIUS: f32 = 100.0;
const STRIDE: f32 = 1.5;
/// A fighter makes a footstep, and heals a little, once in this many ticks.
const TICKS_PER_STEP: u64 = 10;
const FULL_HEALTH: u32 = 100;

pub struct Fighter {
    pub session: SessionId,
    pub squad: Squad,
    pub at: [f32; 2],
    heading: f32,
    pub health: u32,
    pub gold: u32,
}

impl Fighter {
    pub fn is_wounded(&self) -> bool {
        self.health < FULL_HEALTH / 2
    }
}

pub struct Game {
    pub hub: Hub<Events, Commands>,
    pub kills: u64,
    /// The hub's final totals for each session that has left.
    pub departed: HashMap<SessionId, Traffic>,
    pub fighters: BTreeMap<EntityId, Fighter>,
    rng: Rng,
}

/// Each session has one fighter, so its id serves for both.
fn fighter_of(session: SessionId) -> EntityId {
    EntityId::new(session.get())
}

fn anywhere(rng: &mut Rng) -> [f32; 2] {
    [rng.f32() * FIELD, rng.f32() * FIELD]
}

impl Game {
    pub fn new(hub: Hub<Events, Commands>) -> Self {
        Self { hub, kills: 0, departed: HashMap::new(), fighters: BTreeMap::new(), rng: Rng::new() }
    }

    pub fn take_inputs(&mut self) {
        while let Some(input) = self.hub.next_input() {
            match input {
                Input::Joined { session, .. } => self.enlist(session),
                Input::Command {
                    session, command: Commands::Attack(Attack { target }), ..
                } => self.attack(session, target),
                Input::Left { session, stats, .. } => {
                    self.fighters.remove(&fighter_of(session));
                    self.hub.despawn(fighter_of(session));
                    self.departed.insert(session, stats.traffic);
                }
                _ => {}
            }
        }
    }

    pub fn simulate(&mut self) {
        let now = self.hub.current_tick();
        for (&id, fighter) in &mut self.fighters {
            if fighter.health == 0 {
                // Clients see the dead one exit and another enter, though the game's id is the same.
                (fighter.at, fighter.health) = (anywhere(&mut self.rng), FULL_HEALTH);
                self.hub.set_owner(id, fighter.session);
            }
            fighter.heading += (self.rng.f32() - 0.5) * 0.4;
            let ([x, y], (sin, cos)) = (fighter.at, fighter.heading.sin_cos());
            fighter.at = [x + cos * STRIDE, y + sin * STRIDE].map(|v| v.rem_euclid(FIELD));
            if now.wrapping_add(id.get()).is_multiple_of(TICKS_PER_STEP) {
                fighter.health = FULL_HEALTH.min(fighter.health + 1);
                self.hub.emit(&Footstep { fighter: id });
            }

            // An equal state sends nothing, so there is no need to track what changed.
            self.hub.set(id, &Body { at: fighter.at });
            self.hub.set(id, &Health(fighter.health));
            self.hub.set(id, &Purse { gold: fighter.gold });
            if fighter.is_wounded() {
                self.hub.set(id, &NeedsHelp { squad: fighter.squad });
            } else {
                self.hub.unset::<NeedsHelp>(id);
            }
        }
    }

    fn enlist(&mut self, session: SessionId) {
        let (id, squad) = (fighter_of(session), Squad(self.rng.u8(..SQUADS)));
        self.hub.set_interest(session, Interest::follow(id, VIEW_RADIUS));
        self.hub.join_group(session, squad);
        let heading = self.rng.f32() * TAU;
        // With no health, it spawns in this tick.
        let fighter = Fighter { session, squad, at: [0.0; 2], heading, health: 0, gold: 0 };
        self.fighters.insert(id, fighter);
    }

    fn attack(&mut self, session: SessionId, target: EntityId) {
        // A client may name anyone, so check that it has been told of its target.
        let is_held = self.hub.holds(session, target);
        let victim = self.fighters.get_mut(&target).filter(|victim| is_held && victim.health > 0);
        let Some(victim) = victim else {
            self.hub.emit_to(session, &Missed);
            return;
        };
        let attacker = fighter_of(session);
        let is_critical = self.rng.u32(..1000) == 0;
        let damage = self.rng.u32(3..10) * if is_critical { 100 } else { 1 };
        self.hub.emit(&Hit { attacker, target, damage });
        victim.health = victim.health.saturating_sub(damage);
        if victim.health > 0 {
            return;
        }

        self.kills += 1;
        let gold = self.rng.u32(10..500);
        self.hub.emit(&Explosion { at: victim.at });
        self.hub.emit(&Killed { killer: attacker, victim: target });
        self.hub.emit(&Bounty { winner: attacker, gold });
        self.hub.emit(&Radio {
            squad: victim.squad,
            text: format!("Down at {:.0}, {:.0}", victim.at[0], victim.at[1]),
        });
        self.hub.despawn(target);
        self.fighters.entry(attacker).and_modify(|winner| winner.gold += gold);
    }
}
