use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast]
#[net(reliable, unreliable)]
struct Hit;

fn main() {}
