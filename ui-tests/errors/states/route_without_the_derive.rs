use subs_runtime::prelude::*;

#[derive(Debug)]
#[route_to_known]
struct Body {
    at: [f32; 2],
}

fn main() {}
