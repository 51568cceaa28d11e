use subs_runtime::prelude::*;

struct Receipt;

#[derive(NetEvent)]
#[route_to_server(reply = Receipt)]
struct Buy;

fn main() {}
