use subs_runtime::prelude::*;

struct Handle(u32);
struct Ecs;

#[derive(NetEvent)]
#[route_to_known(target)]
struct Hit {
    #[field(entity = Ecs)]
    target: Option<Handle>,
}

fn main() {}
