use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_server]
struct Body {
    at: [f32; 2],
}

#[derive(EventSet)]
enum Commands {
    Body(Body),
}

fn update(client: &mut Client<NoCommands, Commands>, body: &Body) {
    client.send(body).unwrap();
}

fn main() {}
