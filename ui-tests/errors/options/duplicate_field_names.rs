use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(name = "damage")]
    harm: u32,
    damage: u32,
}

#[derive(NetValue)]
enum Element {
    Fire,
    #[net(name = "Fire")]
    Flame,
}

fn main() {}
