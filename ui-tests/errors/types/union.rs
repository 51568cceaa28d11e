use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
union Hit {
    damage: u32,
}

#[derive(NetValue)]
union Item {
    count: u32,
}

fn main() {}
