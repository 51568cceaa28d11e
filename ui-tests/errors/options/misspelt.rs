use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
#[net(relaible)]
struct Hit {
    #[field(codek = U16)]
    damage: u32,
    #[field(skip)]
    seed: u64,
    #[field(compress)]
    heat: f32,
}

fn main() {}
