use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_known]
struct Body {
    at: [f32; 2],
}

#[derive(NetEvent)]
#[route_to_server]
struct Jump;

#[derive(EventSet)]
enum Commands {
    Jump(Jump),
    Body(Body),
}

fn main() {}
