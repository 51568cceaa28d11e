use subs_runtime::prelude::*;

const RATE: u32 = 0;

#[derive(NetEvent)]
#[route_to_server(per_second = 0)]
struct Jump;

#[derive(NetEvent)]
#[route_to_server(per_second = RATE)]
struct Duck;

fn main() {}
