use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_known]
#[net(position = at)]
struct Body {
    #[field(via = [f32; 2])]
    at: Option<(f32, f32)>,
}

#[derive(EventSet)]
enum Events {
    Body(Body),
}

fn update(hub: &mut Hub<Events>, entity: EntityId, body: &Body) {
    hub.set(entity, body);
}

fn main() {}
