use subs_runtime::prelude::*;

#[derive(NetValue)]
struct Item {
    #[field(max = 4)]
    parts: Vec<Item>,
}

#[derive(NetValue)]
enum Chain {
    End,
    Link(Box<Self>),
}

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    item: Item,
    chain: Chain,
}

fn main() {}
