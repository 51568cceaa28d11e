use subs_runtime::prelude::*;

#[derive(Clone)]
struct Handle(u32);

#[derive(NetEvent)]
#[route_to_known(target)]
struct Hit {
    #[field(entity)]
    target: Handle,
}

fn main() {}
