use subs_runtime::prelude::*;

use crate::game::PartyId;

#[derive(NetEvent)]
#[route_to_group(party)]
pub struct Disbanded {
    #[ignore]
    pub party: PartyId,
}
