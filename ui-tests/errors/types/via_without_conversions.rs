use subs_runtime::prelude::*;

#[derive(Clone)]
struct Position;

#[derive(NetEvent)]
#[route_near(at)]
struct Hit {
    #[field(via = [f32; 3])]
    at: Position,
}

fn main() {}
