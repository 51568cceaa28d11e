use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_owner(2)]
struct Paid(EntityId, u32);

fn main() {}
