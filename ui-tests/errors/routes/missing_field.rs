use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near(position)]
struct Hit {
    at: [f32; 3],
    damage: u32,
}

fn main() {}
