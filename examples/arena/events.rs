//! All that the server and the page say to each other, and who hears it.
//!
//! After a change here, `npm run arena` in `clients/typescript` rewrites the page's types.

use glam::Vec2;
use subs_runtime::prelude::*;

use crate::world::{MAX_HEALTH, WORLD_RADIUS};

const EDGE: f64 = WORLD_RADIUS as f64;
const NAME_BYTES: usize = 24;
const CHAT_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, NetValue)]
pub(crate) enum Team {
    Ember,
    Tide,
    Moss,
}

impl Group for Team {
    fn id(&self) -> u64 {
        *self as u64
    }
}

#[derive(Clone, Debug, NetValue)]
pub(crate) struct Badge {
    #[field(max = NAME_BYTES)]
    pub name: String,
    pub team: Team,
}

/// A snapshot: the next one replaces it, so it travels as a datagram where the link has them.
#[derive(NetEvent)]
#[route_to_known(fighter)]
#[net(unreliable)]
pub(crate) struct Moved {
    pub fighter: EntityId,
    #[field(codec = Quant(-EDGE, EDGE, 15))]
    pub at: Vec2,
    #[field(codec = Angle(8))]
    pub aim: f32,
    #[field(codec = Range(0, MAX_HEALTH))]
    pub health: u8,
    pub team: Team,
    pub human: bool,
}

#[derive(NetEvent)]
#[route_near(from)]
pub(crate) struct Fired {
    #[field(codec = Quant(-EDGE, EDGE, 12))]
    pub from: Vec2,
    #[field(codec = Quant(-EDGE, EDGE, 12))]
    pub to: Vec2,
    #[field(codec = Bits(6))]
    pub flight_ticks: u8,
    pub team: Team,
}

#[derive(NetEvent)]
#[route_near(at)]
pub(crate) struct Exploded {
    #[field(codec = Quant(-EDGE, EDGE, 12))]
    pub at: Vec2,
    pub team: Team,
}

/// Only the two fighters' own players need the number.
#[derive(NetEvent)]
#[route_to_owner(attacker, target)]
pub(crate) struct Hit {
    pub attacker: EntityId,
    pub target: EntityId,
    pub damage: u8,
}

#[derive(NetEvent)]
#[broadcast]
pub(crate) struct Killed {
    pub killer: Badge,
    pub victim: Badge,
    pub killer_id: EntityId,
    pub victim_id: EntityId,
}

/// Reliable: a slow client gets it late, but gets it.
#[derive(NetEvent)]
#[route_to_group(team)]
#[net(reliable)]
pub(crate) struct Chat {
    pub team: Team,
    #[field(max = NAME_BYTES)]
    pub from: String,
    #[field(max = CHAT_BYTES)]
    pub text: String,
}

/// Tells a player which fighter is theirs, and the sizes to draw.
#[derive(NetEvent)]
#[route_to_session]
#[net(reliable)]
pub(crate) struct Spawned {
    pub fighter: EntityId,
    pub at: Vec2,
    pub world_radius: f32,
    pub view_radius: f32,
    pub blast_radius: f32,
}

#[derive(EventSet)]
pub(crate) enum Events {
    Moved(Moved),
    Fired(Fired),
    Exploded(Exploded),
    Hit(Hit),
    Killed(Killed),
    Chat(Chat),
    Spawned(Spawned),
}

#[derive(NetEvent)]
#[route_to_server(per_second = 1)]
pub(crate) struct Join {
    pub badge: Badge,
}

#[derive(NetEvent)]
#[route_to_server(per_second = 40)]
pub(crate) struct Steer {
    /// Which way to fly, if any.
    #[field(codec = Angle(6))]
    pub heading: Option<f32>,
    #[field(codec = Angle(8))]
    pub aim: f32,
}

/// A quantizer cannot carry NaN, so no client can slip one into the world.
#[derive(NetEvent)]
#[route_to_server(per_second = 15)]
pub(crate) struct Shoot {
    #[field(codec = Quant(-EDGE, EDGE, 12))]
    pub at: Vec2,
}

#[derive(NetEvent)]
#[route_to_server(per_second = 4)]
pub(crate) struct Say {
    #[field(max = CHAT_BYTES)]
    pub text: String,
}

#[derive(NetEvent)]
#[route_to_server]
pub(crate) struct KickMe;

#[derive(EventSet)]
pub(crate) enum Commands {
    Join(Join),
    Steer(Steer),
    Shoot(Shoot),
    Say(Say),
    KickMe(KickMe),
}
