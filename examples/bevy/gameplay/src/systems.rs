//! The systems. One that emits takes its own emitter as input, so it never waits for another.

use bevy_ecs::prelude::*;
use subs_runtime::prelude::*;

use crate::components::{Attacking, Dungeon, Geyser, Health, Position, WalkingTo};
use crate::messages::{Died, Eruption, Hit};

const STEP: f32 = 4.0;
const REACH: f32 = 3.0;
const DAMAGE: u16 = 3;

pub fn walk(mut walkers: Query<(&mut Position, &WalkingTo)>) {
    for (mut position, goal) in &mut walkers {
        if position.0 != goal.0 {
            position.0 = position.0.move_towards(goal.0, STEP);
        }
    }
}

pub fn fight<S: Contains<Hit>>(
    InMut(emitter): InMut<Emitter<S>>,
    attackers: Query<(Entity, &Attacking, &Position)>,
    mut targets: Query<(&mut Health, &Position)>,
) {
    for (attacker, &Attacking(target), from) in &attackers {
        if let Ok((mut health, at)) = targets.get_mut(target)
            && from.0.distance(at.0) <= REACH
        {
            let damage = DAMAGE.min(health.0);
            health.0 -= damage;
            emitter.emit(&Hit { attacker, target, damage });
        }
    }
}

pub fn erupt<S: Contains<Eruption>>(
    InMut(emitter): InMut<Emitter<S>>,
    geysers: Query<(&Geyser, &Position, &Dungeon)>,
) {
    for (&Geyser { height }, &Position(at), &dungeon) in &geysers {
        emitter.emit(&Eruption { at, height, dungeon });
    }
}

pub fn bury<S: Contains<Died>>(
    InMut(emitter): InMut<Emitter<S>>,
    creatures: Query<(Entity, &Health), Changed<Health>>,
    mut commands: Commands,
) {
    for (victim, health) in &creatures {
        if health.0 == 0 {
            emitter.emit(&Died { victim });
            commands.entity(victim).despawn();
        }
    }
}
