use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_server(reply = bool)]
struct Buy;

#[derive(EventSet)]
enum Commands {
    Buy(Buy),
}

fn main() {}
