use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

#[derive(NetEvent)]
#[route_to_server(reply = bool)]
struct Buy;

#[derive(EventSet)]
enum Commands {
    Buy(subs_runtime::Request<Buy>),
}

fn buy(client: &Client<Events, Commands>) {
    let _ = client.send(&Buy);
}

fn main() {}
