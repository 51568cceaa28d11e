use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(saturate)]
    damage: u32,
}

fn main() {}
