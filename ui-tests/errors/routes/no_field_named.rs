use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near]
struct Hit {
    at: [f32; 3],
}

#[derive(NetEvent)]
#[route_to_owner()]
struct Paid {
    target: EntityId,
}

fn main() {}
