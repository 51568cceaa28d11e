use subs_runtime::prelude::*;

use crate::game::{Ecs, Entity, Position};

#[derive(NetEvent)]
#[route_near(at, except = caster)]
pub struct Spell {
    #[field(via = [f32; 3], codec = F16)]
    pub at: Position,
    #[field(entity = Ecs)]
    pub caster: Option<Entity>,
}
