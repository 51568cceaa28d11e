use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Quant(0.0, 100.0, 10))]
    damage: u32,
}

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn main() {}
