use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(EventSet)]
enum Events {
    #[net(name = "Strike")]
    Hit(Hit),
}

fn main() {}
