use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_knwon(target)]
struct Hit {
    target: EntityId,
}

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn main() {}
