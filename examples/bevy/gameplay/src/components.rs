//! What the world is made of.

use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use subs_runtime::prelude::*;

/// The instance that an entity is in. All instances have the same coordinates.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Dungeon(pub u32);

impl From<Dungeon> for SpaceId {
    fn from(dungeon: Dungeon) -> Self {
        Self::new(dungeon.0.into())
    }
}

#[derive(Component)]
pub struct Position(pub Vec3);

#[derive(Component)]
pub struct Health(pub u16);

#[derive(Component)]
pub struct WalkingTo(pub Vec3);

#[derive(Component)]
pub struct Attacking(pub Entity);

/// Erupts in every tick.
#[derive(Component)]
pub struct Geyser {
    pub height: u8,
}
