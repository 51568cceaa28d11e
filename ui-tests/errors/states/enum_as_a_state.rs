use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_known]
enum Body {
    Standing,
    Prone,
}

#[derive(EventSet)]
enum Events {
    Body(Body),
}

fn update(hub: &mut Hub<Events>, entity: EntityId, body: &Body) {
    hub.set(entity, body);
}

fn main() {}
