use subs_runtime::prelude::*;

type Name = String;

#[derive(NetValue)]
struct Item {
    name: Name,
}

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    item: Item,
}

#[derive(EventSet)]
enum Events {
    Hit(Hit),
}

fn main() {}
