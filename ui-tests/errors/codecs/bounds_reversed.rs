use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Quant(100.0, 0.0, 10))]
    heat: f32,
    #[field(codec = Range(9, 1))]
    level: u8,
}

fn main() {}
