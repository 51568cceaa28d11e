use subs_runtime::prelude::*;

#[derive(NetEvent)]
#[route_to_session]
pub struct Notice(#[field(max = 200, saturate)] pub String);
