use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

struct Dawn;

fn wake(hub: &Hub<Events>) {
    hub.emit(&Dawn);
}

fn main() {}
