use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = "U16")]
    damage: u32,
}

fn main() {}
