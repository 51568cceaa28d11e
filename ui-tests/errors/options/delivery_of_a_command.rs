use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_server]
#[net(reliable)]
struct Jump;

fn main() {}
