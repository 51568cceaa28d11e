use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_known]
#[net(name = "Hit")]
struct Body {
    at: [f32; 2],
}

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(EventSet)]
enum Events {
    Hit(Hit),
    Body(Body),
}

fn main() {}
