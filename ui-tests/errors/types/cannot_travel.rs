use subs_runtime::prelude::*;

struct Weapon;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    weapon: Weapon,
}

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn main() {}
