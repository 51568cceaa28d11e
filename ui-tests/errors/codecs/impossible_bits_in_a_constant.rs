use subs_runtime::prelude::*;

const BITS: u32 = 40;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Unorm(BITS))]
    heat: f32,
}

fn main() {}
