use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near(at, radius = loud)]
struct Hit {
    at: [f32; 3],
    loud: bool,
}

fn main() {}
