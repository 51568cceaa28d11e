use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(NetEvent)]
#[broadcast]
struct Dawn;

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn wake(hub: &Hub<Events>) {
    hub.emit(&Dawn);
}

fn main() {}
