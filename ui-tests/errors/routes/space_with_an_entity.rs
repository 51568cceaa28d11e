use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near(target, space = map)]
struct Hit {
    target: EntityId,
    map: SpaceId,
}

fn main() {}
