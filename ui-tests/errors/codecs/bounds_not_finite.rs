use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Quant(0.0, f64::INFINITY, 10))]
    heat: f32,
    #[field(codec = Quant(0.0, 1e60, 10))]
    mass: f32,
}

fn main() {}
