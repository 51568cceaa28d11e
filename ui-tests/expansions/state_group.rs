use subs_runtime::prelude::*;

use crate::game::PartyId;

#[derive(NetState)]
#[route_to_group(party)]
pub struct Mana {
    pub points: u16,
    #[ignore]
    pub party: PartyId,
}
