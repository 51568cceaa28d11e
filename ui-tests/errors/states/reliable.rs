use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_known]
#[net(reliable)]
struct Body {
    at: [f32; 2],
}

#[derive(EventSet)]
enum Events {
    Body(Body),
}

fn update(hub: &mut Hub<Events>, entity: EntityId, body: &Body) {
    hub.set(entity, body);
}

fn main() {}
