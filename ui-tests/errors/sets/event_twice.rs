use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(EventSet)]
enum Events {
    Hit(Hit),
    Again(Hit),
}

fn main() {}
