//! What the world is made of. A component that is also a `NetState` reaches clients.

use bevy_ecs::prelude::*;
use bevy_math::prelude::*;
use subs_runtime::prelude::*;

use crate::messages::POSITION;

/// The instance that an entity is in. All instances have the same coordinates.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Dungeon(pub u32);

impl From<Dungeon> for SpaceId {
    fn from(dungeon: Dungeon) -> Self {
        Self::new(dungeon.0.into())
    }
}

#[derive(Component, Clone, Debug, PartialEq, NetState)]
#[route_to_known]
pub struct Position(#[field(codec = POSITION)] pub Vec3);

#[derive(Component, Clone, Debug, PartialEq, NetState)]
#[route_to_known]
pub struct Health(pub u16);

/// Only its player gets this, and so learns which creature is theirs.
#[derive(Component, Clone, Debug, PartialEq, NetState)]
#[route_to_owner]
pub struct Hero;

#[derive(Component)]
pub struct WalkingTo(pub Vec3);

#[derive(Component)]
pub struct Attacking(pub Entity);

/// Erupts in every tick.
#[derive(Component)]
pub struct Geyser {
    pub height: u8,
}
