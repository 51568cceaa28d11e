use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(NetEvent)]
#[broadcast]
struct Dawn;

#[derive(NetEvent)]
#[broadcast]
struct Dusk;

#[derive(EventSet)]
enum Events {
    Dawn(Dawn),
    Dusk(Dusk),
}

fn strike(hub: &Hub<Events>) {
    hub.emit(&Hit);
}

fn main() {}
