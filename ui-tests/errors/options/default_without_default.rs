use subs_runtime::prelude::*;

#[derive(NetValue)]
struct Item {
    count: u32,
}

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(default)]
    item: Item,
}

fn main() {}
