use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(U16)]
    damage: u32,
}

fn main() {}
