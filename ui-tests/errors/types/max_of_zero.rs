use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(max = 0)]
    name: String,
    #[field(max = "16")]
    title: String,
}

fn main() {}
