use subs_runtime::prelude::*;

#[route_to_known(target)]
#[derive(Debug, NetEvent)]
struct Hit {
    target: EntityId,
    #[ignore]
    seed: u64,
}

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn main() {}
