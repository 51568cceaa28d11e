use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near(at, radius = rech)]
struct Hit {
    at: [f32; 3],
    reach: f32,
}

fn main() {}
