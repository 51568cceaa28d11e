use subs_runtime::prelude::*;

#[derive(NetValue)]
struct Item {
    count: u32,
}

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = U16)]
    item: Item,
}

fn main() {}
