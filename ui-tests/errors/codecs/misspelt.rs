use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Qaunt(0.0, 100.0, 10))]
    heat: f32,
    #[field(codec = u16)]
    damage: u32,
    #[field(codec = VarUint)]
    gold: u64,
}

fn main() {}
