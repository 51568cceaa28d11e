use subs_runtime::prelude::*;

#[derive(NetValue)]
#[net(position = at)]
struct Body {
    at: [f32; 2],
}

fn main() {}
