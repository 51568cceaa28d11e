//! The server's game. It says what happened and where; the hub works out who hears it.

use std::collections::{BTreeMap, HashMap};
use std::f32::consts::TAU;

use fastrand::Rng;
use subs_runtime::Traffic;
use subs_runtime::prelude::*;

use crate::events::*;

const SQUADS: u8 = 50;
const VIEW_RADIUS: f32 = 100.0;
const STRIDE: f32 = 1.5;
const FULL_HEALTH: u32 = 100;

struct Fighter {
    squad: Squad,
    at: [f32; 2],
    heading: f32,
    health: u32,
}

pub struct Game {
    pub hub: Hub<Events, Commands>,
    pub kills: u64,
    /// The hub's final totals for each session that has left.
    pub departed: HashMap<SessionId, Traffic>,
    fighters: BTreeMap<EntityId, Fighter>,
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
        for (&id, fighter) in &mut self.fighters {
            fighter.heading += (self.rng.f32() - 0.5) * 0.4;
            let ([x, y], (sin, cos)) = (fighter.at, fighter.heading.sin_cos());
            fighter.at = [x + cos * STRIDE, y + sin * STRIDE].map(|v| v.rem_euclid(FIELD));
            self.hub.place(id, fighter.at);
            self.hub.emit(&Moved { fighter: id, to: fighter.at });
        }
    }

    fn enlist(&mut self, session: SessionId) {
        let (id, squad) = (fighter_of(session), Squad(self.rng.u8(..SQUADS)));
        self.hub.set_owner(id, session);
        self.hub.set_interest(session, Interest::follow(id, VIEW_RADIUS));
        self.hub.join_group(session, squad);
        self.hub.emit_to(session, &Enlisted { fighter: id });
        let fighter = Fighter {
            squad,
            at: anywhere(&mut self.rng),
            heading: self.rng.f32() * TAU,
            health: FULL_HEALTH,
        };
        self.fighters.insert(id, fighter);
    }

    fn attack(&mut self, session: SessionId, target: EntityId) {
        // A client may name anyone, so check that it can see its target.
        let in_view = self.hub.sees(session, target);
        let Some(victim) = self.fighters.get_mut(&target).filter(|_| in_view) else {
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
        self.hub.emit(&Explosion { at: victim.at });
        self.hub.emit(&Killed { killer: attacker, victim: target });
        self.hub.emit(&Bounty { winner: attacker, gold: self.rng.u32(10..500) });
        self.hub.emit(&Radio {
            squad: victim.squad,
            text: format!("Down at {:.0}, {:.0}", victim.at[0], victim.at[1]),
        });
        (victim.at, victim.health) = (anywhere(&mut self.rng), FULL_HEALTH);
    }
}
