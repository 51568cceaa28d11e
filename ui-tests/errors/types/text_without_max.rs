use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Chat {
    name: String,
    tags: Option<Vec<u8>>,
}

fn main() {}
