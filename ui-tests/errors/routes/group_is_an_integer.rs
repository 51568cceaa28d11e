use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_group(party)]
struct Hit {
    party: u32,
}

fn main() {}
