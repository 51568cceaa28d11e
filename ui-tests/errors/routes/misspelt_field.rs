use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_known(taget)]
struct Hit {
    target: EntityId,
    attacker: EntityId,
}

fn main() {}
