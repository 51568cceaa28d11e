use subs_runtime::prelude::*;

struct Ecs;

#[derive(NetEvent)]
#[route_near(targets)]
struct Hit {
    #[field(entity = Ecs)]
    targets: [u64; 2],
}

fn main() {}
