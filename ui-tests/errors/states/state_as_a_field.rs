use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_known]
struct Body {
    at: [f32; 2],
}

#[derive(NetState)]
#[route_to_known]
struct Rider {
    body: Body,
}

fn main() {}
