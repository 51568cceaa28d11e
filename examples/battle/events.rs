//! What the server and the bots say to each other: every route, and every kind of delivery.

use subs_runtime::prelude::*;

/// The field is a square this wide.
pub const FIELD: f32 = 1000.0;

#[derive(Clone, Copy, PartialEq, NetValue)]
pub struct Squad(pub u8);

impl Group for Squad {
    fn id(&self) -> u64 {
        self.0.into()
    }
}

/// Tells a newcomer which fighter is its own.
#[derive(NetEvent)]
#[route_to_session]
#[net(reliable)]
pub struct Enlisted {
    pub fighter: EntityId,
}

/// A snapshot: the next one makes up for any that is missed.
#[derive(NetEvent)]
#[route_to_known(fighter)]
#[net(unreliable)]
pub struct Moved {
    pub fighter: EntityId,
    #[field(codec = Quant(0.0, FIELD as f64, 16))]
    pub to: [f32; 2],
}

/// The attacker's own client has already shown it.
#[derive(NetEvent)]
#[route_to_known(attacker, target, except = attacker)]
pub struct Hit {
    pub attacker: EntityId,
    pub target: EntityId,
    /// Too narrow for a critical hit, to show what becomes of a value that does not fit.
    #[field(codec = U8)]
    pub damage: u32,
}

#[derive(NetEvent)]
#[route_near(at, radius = 80.0)]
pub struct Explosion {
    #[field(codec = Quant(0.0, FIELD as f64, 12))]
    pub at: [f32; 2],
}

#[derive(NetEvent)]
#[route_to_owner(winner)]
#[net(reliable)]
pub struct Bounty {
    pub winner: EntityId,
    #[field(codec = VarUInt)]
    pub gold: u32,
}

#[derive(NetEvent)]
#[route_to_group(squad)]
pub struct Radio {
    pub squad: Squad,
    #[field(max = 40)]
    pub text: String,
}

#[derive(NetEvent)]
#[broadcast]
pub struct Killed {
    pub killer: EntityId,
    pub victim: EntityId,
}

#[derive(EventSet)]
pub enum Events {
    Enlisted(Enlisted),
    Moved(Moved),
    Hit(Hit),
    Explosion(Explosion),
    Bounty(Bounty),
    Radio(Radio),
    Killed(Killed),
}

impl Events {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Enlisted(_) => Enlisted::DESCRIPTOR.name,
            Self::Moved(_) => Moved::DESCRIPTOR.name,
            Self::Hit(_) => Hit::DESCRIPTOR.name,
            Self::Explosion(_) => Explosion::DESCRIPTOR.name,
            Self::Bounty(_) => Bounty::DESCRIPTOR.name,
            Self::Radio(_) => Radio::DESCRIPTOR.name,
            Self::Killed(_) => Killed::DESCRIPTOR.name,
        }
    }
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
