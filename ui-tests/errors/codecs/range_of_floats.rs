use subs_runtime::prelude::*;

const TOP: f32 = 9.5;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Range(0.0, 1.0))]
    heat: f32,
    #[field(codec = Range(0, TOP))]
    level: u8,
}

fn main() {}
