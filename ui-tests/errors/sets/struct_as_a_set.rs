use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
struct Hit;

#[derive(EventSet)]
struct Events(Hit);

fn main() {}
