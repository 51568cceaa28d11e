use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Quant(0.0, 100.0))]
    heat: f32,
    #[field(codec = Bits)]
    level: u8,
    #[field(codec = U16(12))]
    damage: u32,
}

fn main() {}
