use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_server(reply = #[field(ignore)] u8)]
struct Buy;

fn main() {}
