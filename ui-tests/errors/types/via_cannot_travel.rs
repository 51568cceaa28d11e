use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(via = u128)]
    id: u64,
}

fn main() {}
