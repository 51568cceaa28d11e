use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Huffman)]
    damage: u32,
}

fn main() {}
