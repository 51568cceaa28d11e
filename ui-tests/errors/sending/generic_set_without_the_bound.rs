use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

fn strike<S: EventSet>(emitter: &Emitter<S>) {
    emitter.emit(&Hit);
}

fn main() {}
