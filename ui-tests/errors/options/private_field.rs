use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
pub struct Hit {
    pub damage: u32,
    seed: u64,
    pub(crate) roll: u8,
}

fn main() {}
