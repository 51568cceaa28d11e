use subs_runtime::NetEvent;

#[derive(NetEvent)]
#[broadcast]
struct Dawn;

fn main() {}
