use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit {
    #[field(codec = Quat(10))]
    facing: [f32; 3],
}

fn main() {}
