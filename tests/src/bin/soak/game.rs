//! What the soak's two processes agree on.

use subs_runtime::prelude::*;

/// One in each tick, numbered, so that a gap shows.
#[derive(NetEvent)]
#[broadcast]
pub(crate) struct Beat(pub u64);

/// Likewise, and as large as a line of chat.
#[derive(NetEvent)]
#[broadcast]
#[net(reliable)]
pub(crate) struct Receipt {
    pub number: u64,
    pub details: [u8; 64],
}

#[derive(NetEvent)]
#[route_near(at)]
pub(crate) struct Noise {
    #[field(codec = Quant(0.0, 1024.0, 16))]
    pub at: [f32; 2],
    pub source: u32,
}

#[derive(EventSet)]
pub(crate) enum Events {
    Beat(Beat),
    Receipt(Receipt),
    Noise(Noise),
}

/// Numbered, from healthy clients.
#[derive(NetEvent)]
#[route_to_server]
pub(crate) struct Step(pub u32);

#[derive(NetEvent)]
#[route_to_server(per_second = 20)]
pub(crate) struct Shoot(pub EntityId);

#[derive(EventSet)]
pub(crate) enum Commands {
    Step(Step),
    Shoot(Shoot),
}

/// A client's token is its role, as one byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Healthy,
    /// Keeps talking and never reads.
    Deaf,
    /// Reconnects four times a second.
    Fickle,
    Flooder,
}

impl Role {
    pub(crate) const ALL: [Self; 4] = [Self::Healthy, Self::Deaf, Self::Fickle, Self::Flooder];

    /// A tenth are deaf, a tenth fickle, and one in 400 floods.
    pub(crate) fn of(client: u16) -> Self {
        match client % 10 {
            0 => Self::Deaf,
            1 => Self::Fickle,
            _ if client % 400 == 2 => Self::Flooder,
            _ => Self::Healthy,
        }
    }
}

/// A `HELLO` as it crosses TCP, for a client that bypasses the library.
pub(crate) fn hello(role: Role) -> Vec<u8> {
    [b"\x08\0\0\0\x01subs\x01\x00", &[role as u8][..]].concat()
}
