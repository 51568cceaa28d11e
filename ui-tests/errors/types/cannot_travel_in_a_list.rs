use subs_runtime::prelude::*;

struct Weapon;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(max = 4)]
    weapons: Vec<Weapon>,
}

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn main() {}
