use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
enum Hit {
    Light,
    Heavy,
}

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn main() {}
