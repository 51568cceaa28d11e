use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

#[derive(NetEvent)]
#[route_to_server]
struct Jump;

#[derive(EventSet)]
enum Commands {
    Jump(Jump),
}

fn jump(client: &Client<Events, Commands>) {
    let _ = client.request(&Jump);
}

fn main() {}
