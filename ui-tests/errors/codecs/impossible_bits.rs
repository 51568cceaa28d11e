use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Quant(0.0, 1.0, 33))]
    heat: f32,
    #[field(codec = Angle(1))]
    facing: f32,
    #[field(codec = Bits(0))]
    level: u8,
}

fn main() {}
