use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_known(target)]
struct Hit {
    target: EntityID,
}

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn main() {}
