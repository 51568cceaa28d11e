use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(EventSet)]
enum Events {
    Dawn,
    Hit { hit: Hit },
}

fn main() {}
