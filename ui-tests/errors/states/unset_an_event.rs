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
    Body(Body),
    Hit(Hit),
}

fn update(hub: &mut Hub<Events>, entity: EntityId) {
    hub.unset::<Hit>(entity);
}

fn main() {}
