use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_known]
struct Body {
    at: [f32; 2],
}

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn update(replica: &subs_runtime::Replica<Events>) {
    replica.iter::<Body>().count();
}

fn main() {}
