//! The simulated game's events and states. Most have a serial number, and padding that follows from it.

use subs_runtime::Request;
use subs_runtime::prelude::*;

pub(crate) const MAX_PADDING: usize = 200;
pub(crate) const MAX_GEAR_PADDING: usize = 12;

pub(crate) fn padding(serial: u32, len: usize) -> Vec<u8> {
    vec![serial as u8; len]
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_near(at)]
pub(crate) struct Blast {
    pub serial: u32,
    pub at: [f32; 2],
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
pub(crate) struct Chatter {
    pub serial: u32,
    #[field(max = MAX_PADDING)]
    pub padding: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
#[net(reliable)]
pub(crate) struct Notice {
    pub serial: u32,
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_to_session]
#[net(reliable)]
pub(crate) struct Parcel {
    pub serial: u32,
    /// Whether it answers an [`Order`] that asked for that.
    pub is_answer: bool,
    #[field(max = MAX_PADDING)]
    pub padding: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
#[net(unreliable)]
pub(crate) struct Motion {
    pub serial: u32,
    #[field(max = 60)]
    pub padding: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
#[net(position = at)]
pub(crate) struct Body {
    pub at: [f32; 2],
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
pub(crate) struct Gear {
    pub serial: u32,
    #[field(max = MAX_GEAR_PADDING)]
    pub padding: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_owner]
pub(crate) struct Purse {
    pub serial: u32,
}

#[derive(Clone, Debug, PartialEq, EventSet)]
pub(crate) enum Events {
    Blast(Blast),
    Chatter(Chatter),
    Notice(Notice),
    Parcel(Parcel),
    Motion(Motion),
    Body(Body),
    Gear(Gear),
    Purse(Purse),
}

#[derive(Debug, NetEvent)]
#[route_to_server]
pub(crate) struct Order {
    /// Counts from 0 on each connection.
    pub serial: u32,
    pub wants_answer: bool,
    #[field(max = MAX_PADDING)]
    pub padding: Vec<u8>,
}

/// It is numbered among the orders. Its reply is the serial number of that event.
#[derive(Debug, NetEvent)]
#[route_to_server(reply = u32)]
pub(crate) struct Ask(pub u32);

/// Counts from 1 on each connection.
#[derive(Debug, NetEvent)]
#[route_to_server(per_second = 5)]
#[net(unreliable)]
pub(crate) struct Steer(pub u32);

#[derive(Debug, EventSet)]
pub(crate) enum Commands {
    Order(Order),
    Ask(Request<Ask>),
    Steer(Steer),
}
