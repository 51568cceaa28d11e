use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_server(reply = Result<u8, String>)]
struct Buy;

fn main() {}
