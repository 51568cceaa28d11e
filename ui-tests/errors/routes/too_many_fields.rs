use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_near(at, 80.0)]
struct Hit {
    at: [f32; 3],
}

#[derive(NetEvent)]
#[broadcast(target)]
struct Dawn {
    target: EntityId,
}

#[derive(NetEvent)]
#[route_to_session(target)]
struct Whisper {
    target: EntityId,
}

fn main() {}
