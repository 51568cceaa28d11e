use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_server(reply = &'static str)]
struct Buy;

fn main() {}
