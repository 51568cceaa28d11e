use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(NetEvent)]
#[broadcast]
#[net(name = "Hit")]
struct Strike;

#[derive(EventSet)]
enum Events {
    Hit(Hit),
    Strike(Strike),
}

fn main() {}
