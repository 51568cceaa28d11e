use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
#[net(name = Strike)]
struct Hit {
    #[field(codec)]
    damage: u32,
    #[field(default = 5)]
    level: u8,
    #[field(codec = U8 saturate)]
    heat: u32,
}

fn main() {}
