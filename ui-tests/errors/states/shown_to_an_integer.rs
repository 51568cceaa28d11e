use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_known]
struct Body {
    at: [f32; 2],
}

#[derive(EventSet)]
enum Events {
    Body(Body),
}

fn update(hub: &mut Hub<Events>, entity: EntityId) {
    hub.show(entity, 7);
}

fn main() {}
