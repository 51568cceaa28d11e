use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_known(target, target)]
struct Hit {
    target: EntityId,
}

fn main() {}
