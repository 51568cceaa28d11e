use subs_runtime::prelude::*;

#[derive(NetEvent)]
struct Hit {
    target: EntityId,
}

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn main() {}
