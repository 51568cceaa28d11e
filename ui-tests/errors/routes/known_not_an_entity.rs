use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_known(attacker, target)]
struct Hit {
    attacker: EntityId,
    target: u64,
}

fn main() {}
