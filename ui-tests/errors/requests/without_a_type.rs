use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_server(reply =)]
struct Buy;

fn main() {}
