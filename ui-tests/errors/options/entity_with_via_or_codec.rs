use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(entity, via = u64)]
    target: EntityId,
    #[field(entity, codec = U32)]
    attacker: EntityId,
}

fn main() {}
