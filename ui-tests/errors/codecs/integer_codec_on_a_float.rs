use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = U16)]
    at: [f32; 3],
}

fn main() {}
