//! The hub as a resource, and the systems that stand between it and the world.

use std::collections::HashMap;

use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use dungeon_gameplay::components::{Attacking, Dungeon, Health, Hero, Position, WalkingTo};
use dungeon_gameplay::entity::id;
use subs_runtime::NetState;
use subs_runtime::prelude::*;

use crate::protocol::{Events, Orders};

const SIGHT: f32 = 30.0;

/// Admission tells which dungeon a player is bound for.
pub type DungeonHub = Hub<Events, Orders, Dungeon>;

#[derive(Resource)]
pub struct Net(pub DungeonHub);

#[derive(Resource, Default)]
pub struct Heroes(HashMap<SessionId, Entity>);

pub fn take_inputs(mut net: ResMut<Net>, mut heroes: ResMut<Heroes>, mut commands: Commands) {
    let hub = &mut net.0;
    while let Some(input) = hub.next_input() {
        match input {
            Input::Joined { session, auth, .. } => {
                let hero = commands.spawn((Hero, auth, Position(Vec3::ZERO), Health(50))).id();
                hub.set_owner(id(hero), session);
                hub.set_interest(session, Interest::follow(id(hero), SIGHT));
                heroes.0.insert(session, hero);
            }
            Input::Command { session, command, .. } => {
                // The hero may have died, hence `try_insert`.
                let mut hero = commands.entity(heroes.0[&session]);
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
                if let Some(hero) = heroes.0.remove(&session) {
                    commands.entity(hero).try_despawn();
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

/// Keeps the state `S` equal to the component `S`. The hub works out who must be told.
pub fn replicate<S: Component + NetState>(
    InMut(emitter): InMut<Emitter<Events>>,
    changed: Query<(Entity, &S), Changed<S>>,
    mut removed: RemovedComponents<S>,
) where
    Events: Contains<S>,
{
    for entity in removed.read() {
        emitter.unset::<S>(id(entity));
    }
    for (entity, state) in &changed {
        emitter.set(id(entity), state);
    }
}

pub fn end_tick(mut net: ResMut<Net>) {
    net.0.tick();
}
