use subs_runtime::prelude::*;

#[derive(NetValue)]
struct Item {
    bag: Option<Box<Bag>>,
}

#[derive(NetValue)]
struct Bag {
    item: Item,
}

fn main() {}
