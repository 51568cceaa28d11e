//! What the server and the bots say to each other: every route, and every kind of delivery.

use subs_runtime::prelude::*;

/// The field is a square this wide.
pub const FIELD: f32 = 1000.0;

#[derive(Clone, Copy, Debug, PartialEq, NetValue)]
pub struct Squad(pub u8);

impl Group for Squad {
    fn id(&self) -> u64 {
        self.0.into()
    }
}

/// Setting it also places the fighter.
#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
#[net(position = at)]
pub struct Body {
    #[field(codec = Quant(0.0, FIELD as f64, 16))]
    pub at: [f32; 2],
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
pub struct Health(#[field(codec = U8)] pub u32);

/// Private, so it also tells a bot which fighter is its own.
#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_owner]
pub struct Purse {
    #[field(codec = VarUInt)]
    pub gold: u32,
}

/// A wounded fighter has this, for those of its squad who see it.
#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_group(squad)]
pub struct NeedsHelp {
    pub squad: Squad,
}

/// The answer to an attack on someone who has died or gone out of view.
#[derive(Clone, NetEvent)]
#[route_to_session]
#[net(reliable)]
pub struct Missed;

/// A snapshot: nobody minds if one is missed.
#[derive(Clone, NetEvent)]
#[route_to_known(fighter)]
#[net(unreliable)]
pub struct Footstep {
    pub fighter: EntityId,
}

/// The attacker's own client has already shown it.
#[derive(Clone, NetEvent)]
#[route_to_known(attacker, target, except = attacker)]
pub struct Hit {
    pub attacker: EntityId,
    pub target: EntityId,
    /// Too narrow for a critical hit, to show what becomes of a value that does not fit.
    #[field(codec = U8)]
    pub damage: u32,
}

#[derive(Clone, NetEvent)]
#[route_near(at, radius = 80.0)]
pub struct Explosion {
    #[field(codec = Quant(0.0, FIELD as f64, 12))]
    pub at: [f32; 2],
}

#[derive(Clone, NetEvent)]
#[route_to_owner(winner)]
#[net(reliable)]
pub struct Bounty {
    pub winner: EntityId,
    #[field(codec = VarUInt)]
    pub gold: u32,
}

#[derive(Clone, NetEvent)]
#[route_to_group(squad)]
pub struct Radio {
    pub squad: Squad,
    #[field(max = 40)]
    pub text: String,
}

#[derive(Clone, NetEvent)]
#[broadcast]
pub struct Killed {
    pub killer: EntityId,
    pub victim: EntityId,
}

#[derive(Clone, EventSet)]
pub enum Events {
    Body(Body),
    Health(Health),
    Purse(Purse),
    NeedsHelp(NeedsHelp),
    Missed(Missed),
    Footstep(Footstep),
    Hit(Hit),
    Explosion(Explosion),
    Bounty(Bounty),
    Radio(Radio),
    Killed(Killed),
}

#[derive(NetEvent)]
#[route_to_server(per_second = 10)]
pub struct Attack {
    pub target: EntityId,
}

#[derive(EventSet)]
pub enum Commands {
    Attack(Attack),
}
