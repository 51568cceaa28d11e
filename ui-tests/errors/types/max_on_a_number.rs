use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(max = 100)]
    damage: u32,
}

fn main() {}
