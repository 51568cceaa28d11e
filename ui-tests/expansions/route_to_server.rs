use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_server(per_second = 10)]
pub struct Attack {
    pub target: EntityId,
    #[field(default)]
    pub charged: bool,
}
