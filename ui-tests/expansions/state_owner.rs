use subs_runtime::prelude::*;

#[derive(NetState)]
#[route_to_owner]
pub struct Mine;
