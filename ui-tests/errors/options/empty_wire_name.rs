use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
#[net(name = "")]
struct Hit;

fn main() {}
