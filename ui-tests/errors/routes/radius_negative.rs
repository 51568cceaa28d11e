use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near(at, radius = -80.0)]
struct Hit {
    at: [f32; 3],
}

fn main() {}
