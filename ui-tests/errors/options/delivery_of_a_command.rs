use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_server]
#[net(unreliable)]
struct Jump;

fn main() {}
