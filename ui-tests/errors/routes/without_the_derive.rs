use subs_runtime::prelude::*;

#[derive(Debug)]
#[route_to_known(target)]
struct Hit {
    target: EntityId,
}

fn main() {}
