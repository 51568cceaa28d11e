use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near(at, space = map)]
struct Hit {
    at: [f32; 3],
    map: u32,
}

fn main() {}
