use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_known(target, except = attacker)]
pub struct Hit {
    pub attacker: EntityId,
    pub target: EntityId,
    #[field(codec = U16)]
    pub damage: u32,
    #[ignore]
    pub roll_seed: u64,
}
