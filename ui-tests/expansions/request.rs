use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_server(reply = #[field(max = 40)] Result<EntityId, String>)]
pub struct Buy {
    pub item: u16,
}
