use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near(at)]
struct Hit {
    at: [f64; 3],
}

fn main() {}
