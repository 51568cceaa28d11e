use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[broadcast(reply = bool)]
struct Buy;

fn main() {}
