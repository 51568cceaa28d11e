use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
#[net(max = 64)]
struct Hit {
    #[field(reliable)]
    damage: u32,
    #[net(name = "hp")]
    health: u32,
}

fn main() {}
