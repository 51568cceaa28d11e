use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Range(-1, 200))]
    level: u8,
}

fn main() {}
