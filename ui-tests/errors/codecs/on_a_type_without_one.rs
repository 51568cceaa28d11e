use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = U8)]
    critical: bool,
    #[field(codec = U32)]
    target: EntityId,
    #[field(codec = U8, max = 16)]
    name: String,
}

fn main() {}
