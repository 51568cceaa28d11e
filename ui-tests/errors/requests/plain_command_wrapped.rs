use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_server]
struct Jump;

#[derive(EventSet)]
enum Commands {
    Jump(subs_runtime::Request<Jump>),
}

fn main() {}
