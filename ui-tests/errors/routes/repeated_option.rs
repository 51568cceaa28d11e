use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near(at, radius = 80.0, radius = 90.0)]
struct Hit {
    at: [f32; 3],
}

fn main() {}
