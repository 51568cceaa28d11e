use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_known(target, radius = 80.0)]
struct Hit {
    target: EntityId,
}

#[derive(NetEvent)]
#[route_to_session(except = target)]
struct Whisper {
    target: EntityId,
}

#[derive(NetEvent)]
#[broadcast(per_second = 5)]
struct Dawn;

fn main() {}
