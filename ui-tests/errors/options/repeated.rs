use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
#[net(name = "A", name = "B")]
struct Hit {
    #[field(codec = U16, codec = U8)]
    damage: u32,
    #[ignore]
    #[field(ignore)]
    seed: u64,
}

fn main() {}
