use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast(except = actors)]
struct Hit {
    actors: [EntityId; 2],
}

fn main() {}
