//! All that travels: the two sets, and the state block.

use dungeon_gameplay::messages::{Attack, Died, Eruption, Hit, Walk};
use subs_runtime::prelude::*;

#[derive(Debug, PartialEq, EventSet)]
pub enum Events {
    Hit(Hit),
    Eruption(Eruption),
    Died(Died),
}

#[derive(EventSet)]
pub enum Orders {
    Walk(Walk),
    Attack(Attack),
}

/// The state block: the health of all that a player sees. It is in no set; `to_bytes` encodes it.
#[derive(Default, NetEvent)]
#[route_to_session]
pub struct HealthBars {
    #[field(max = 256, saturate)]
    pub bars: Vec<HealthBar>,
}

#[derive(NetValue)]
pub struct HealthBar {
    #[field(codec = VarUInt)]
    pub net_id: u64,
    pub health: u16,
}
