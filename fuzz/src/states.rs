//! A server's set that has states, and the sets of two older clients.

use subs_runtime::prelude::*;

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
pub struct Dawn;

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
pub struct Aim {
    pub target: EntityId,
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
pub struct Health {
    pub points: u8,
    #[field(default)]
    pub is_poisoned: bool,
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_owner]
pub struct Mine;

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
pub struct Name {
    #[field(max = 8)]
    pub text: String,
}

/// Out of the order of its tags.
#[derive(Clone, Debug, PartialEq, EventSet)]
pub enum Server {
    Name(Name),
    Dawn(Dawn),
    Aim(Aim),
    Mine(Mine),
    Health(Health),
}

pub mod older {
    use subs_runtime::prelude::*;

    /// Without its later field.
    #[derive(Clone, Debug, PartialEq, NetState)]
    #[route_to_known]
    pub struct Health {
        pub points: u8,
    }
}

#[derive(Clone, Debug, PartialEq, EventSet)]
pub enum Older {
    Mine(Mine),
    Health(older::Health),
    Dawn(Dawn),
}

#[derive(Clone, Debug, PartialEq, EventSet)]
pub enum Stateless {
    Dawn(Dawn),
}
