//! The hub as a resource, and the systems that stand between it and the world.

use std::collections::HashMap;
use std::io::Write;

use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use dungeon_gameplay::components::{Attacking, Dungeon, Health, Position, WalkingTo};
use dungeon_gameplay::entity::id;
use subs_runtime::prelude::*;

use crate::protocol::{Events, HealthBar, HealthBars, Orders};

const SIGHT: f32 = 30.0;

/// Admission tells which dungeon a player is bound for.
pub type DungeonHub = Hub<Events, Orders, Dungeon>;

#[derive(Resource)]
pub struct Net(pub DungeonHub);

#[derive(Resource, Default)]
pub struct Players(HashMap<SessionId, Player>);

struct Player {
    hero: Entity,
    /// The last state block that was written for this player.
    shown: Vec<u8>,
}

pub fn take_inputs(mut net: ResMut<Net>, mut players: ResMut<Players>, mut commands: Commands) {
    let hub = &mut net.0;
    while let Some(input) = hub.next_input() {
        match input {
            Input::Joined { session, auth, .. } => {
                let hero = commands.spawn((auth, Position(Vec3::ZERO), Health(50)));
                let (hero, shown) = (hero.id(), Vec::new());
                hub.set_interest(session, Interest::follow(id(hero), SIGHT));
                players.0.insert(session, Player { hero, shown });
            }
            Input::Command { session, command, .. } => {
                // The hero may have died, hence `try_insert`.
                let mut hero = commands.entity(players.0[&session].hero);
                match command {
                    Orders::Walk(walk) => {
                        hero.try_insert(WalkingTo(walk.to));
                    }
                    Orders::Attack(attack) if hub.sees(session, id(attack.target)) => {
                        hero.try_insert(Attacking(attack.target));
                    }
                    Orders::Attack(_) => {}
                }
            }
            Input::Left { session, .. } => {
                if let Some(player) = players.0.remove(&session) {
                    commands.entity(player.hero).try_despawn();
                }
            }
            _ => {}
        }
    }
}

type Moved = Or<(Changed<Position>, Changed<Dungeon>)>;

/// Tells the hub where everything is. It may follow the emits, since routing waits for the tick.
pub fn place_entities(
    mut net: ResMut<Net>,
    moved: Query<(Entity, &Dungeon, &Position), Moved>,
    mut gone: RemovedComponents<Position>,
) {
    for entity in gone.read() {
        net.0.despawn(id(entity));
    }
    for (entity, &dungeon, position) in &moved {
        net.0.place_in(id(entity), dungeon.into(), position.0);
    }
}

/// Ends the tick, and gives each player their health bars if they differ from the last ones.
///
/// The hub does not ask about a skipped player, so `shown` is what that player really has.
pub fn end_tick(
    mut net: ResMut<Net>,
    mut players: ResMut<Players>,
    creatures: Query<(Entity, &Health)>,
) {
    net.0.tick_with_state(|hub, block| {
        let session = block.session();
        let Some(player) = players.0.get_mut(&session) else {
            return;
        };
        let bars = creatures
            .iter()
            .filter(|&(entity, _)| hub.sees(session, id(entity)))
            .filter_map(|(entity, &Health(health))| {
                let net_id = hub.net_id(id(entity))?.get();
                Some(HealthBar { net_id, health })
            })
            .collect();
        let bytes = subs_runtime::to_bytes(&HealthBars { bars }).expect("the list saturates");
        if bytes != player.shown && block.write_all(&bytes).is_ok() {
            player.shown = bytes;
        }
    });
}
