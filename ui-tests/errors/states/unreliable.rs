use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_known]
#[net(unreliable)]
struct Body {
    at: [f32; 2],
}

#[derive(EventSet)]
enum Events {
    Body(Body),
}

fn update(hub: &Hub<Events>, body: &Body) {
    hub.emit(body);
}

fn main() {}
