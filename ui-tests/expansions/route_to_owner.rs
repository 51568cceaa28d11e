use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_owner(buyer, seller)]
#[net(reliable)]
pub struct Traded {
    pub buyer: EntityId,
    pub seller: EntityId,
}
