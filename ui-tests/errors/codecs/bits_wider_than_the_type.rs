use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Bits(9))]
    level: u8,
}

fn main() {}
