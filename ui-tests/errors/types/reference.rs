use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(max = 16)]
    name: &'static str,
}

fn main() {}
