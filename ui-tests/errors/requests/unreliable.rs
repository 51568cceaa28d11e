use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_server(reply = bool)]
#[net(unreliable)]
struct Buy;

fn main() {}
