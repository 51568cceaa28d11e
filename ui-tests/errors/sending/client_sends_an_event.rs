use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_session]
struct Whisper;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(NetEvent)]
#[route_to_server]
struct Jump;

#[derive(EventSet)]
enum Events {
    Whisper(Whisper),
    Hit(Hit),
}

#[derive(EventSet)]
enum Commands {
    Jump(Jump),
}

fn strike(client: &Client<Events, Commands>) {
    let _ = client.send(&Hit);
}

fn main() {}
