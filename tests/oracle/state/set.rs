//! States with every route, the events that travel beside them, and their bytes spelled out by hand.

use std::cell::Cell;

use subs_runtime::prelude::*;

use crate::events::{Party, Team};
use crate::queue::varint;
use crate::script::Circle;

/// Opens every mark, and is too long to turn up by chance.
pub(super) const MARK_PREFIX: [u8; 4] = [0xfe, 0xca, 0xfd, 0xa5];
pub(super) const MAX_NAME: usize = 12;
pub(super) const MAX_TEXT: usize = 60;

thread_local! {
    /// How often this thread has encoded a mark.
    pub(super) static ENCODINGS: Cell<u64> = const { Cell::new(0) };
}

/// A value that no other `set` has, which can be found in raw bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Mark(pub u32);

impl Mark {
    fn bytes(self) -> Vec<u8> {
        [MARK_PREFIX, self.0.to_le_bytes()].concat()
    }
}

impl From<Mark> for [u8; 8] {
    fn from(mark: Mark) -> Self {
        ENCODINGS.set(ENCODINGS.get() + 1);
        mark.bytes().try_into().unwrap()
    }
}

impl From<[u8; 8]> for Mark {
    fn from([_, _, _, _, serial @ ..]: [u8; 8]) -> Self {
        Self(u32::from_le_bytes(serial))
    }
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
#[net(position = at)]
pub(super) struct Body {
    pub at: [f32; 2],
}

/// Moves its entity while its bytes stay the same.
#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
#[net(position = at)]
pub(super) struct Pose {
    #[ignore]
    pub at: [f32; 3],
    pub stance: u8,
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
pub(super) struct Name {
    #[field(via = [u8; 8])]
    pub mark: Mark,
    #[field(max = 12)]
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
pub(super) struct Aim {
    pub target: EntityId,
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_owner]
pub(super) struct Purse {
    #[field(via = [u8; 8])]
    pub mark: Mark,
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_owner]
pub(super) struct Mine;

/// Changes its group while its bytes stay the same.
#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_group(party)]
pub(super) struct Plan {
    #[field(via = [u8; 8])]
    pub mark: Mark,
    #[ignore]
    pub party: Party,
}

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_group(team)]
pub(super) struct Flag {
    #[field(via = [u8; 8])]
    pub mark: Mark,
    pub team: Team,
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_to_known(attacker, target)]
pub(super) struct Blow {
    pub attacker: EntityId,
    pub target: EntityId,
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_near(speaker, radius = 5.0)]
pub(super) struct Cry {
    pub speaker: EntityId,
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_near(at)]
pub(super) struct Echo {
    pub at: [f32; 2],
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_to_known(who)]
#[net(unreliable)]
pub(super) struct Glance {
    pub who: EntityId,
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_to_known(about)]
#[net(reliable)]
pub(super) struct Tale {
    pub about: EntityId,
    #[field(max = 60)]
    pub text: String,
}

/// States and events are mixed, and out of the order of their tags.
#[derive(Clone, Debug, PartialEq, EventSet)]
pub(super) enum Set {
    Purse(Purse),
    Tale(Tale),
    Body(Body),
    Pose(Pose),
    Blow(Blow),
    Name(Name),
    Cry(Cry),
    Aim(Aim),
    Mine(Mine),
    Plan(Plan),
    Echo(Echo),
    Glance(Glance),
    Flag(Flag),
}

/// What a client of wire 1.0 was built with.
#[derive(Clone, Debug, PartialEq, EventSet)]
pub(super) enum OldSet {
    Blow(Blow),
    Cry(Cry),
    Echo(Echo),
    Glance(Glance),
    Tale(Tale),
}

/// A state's position in `STATES`, or an event's in `EVENTS`.
pub(super) type Tag = usize;

pub(super) const STATES: [&str; 8] =
    ["Aim", "Body", "Flag", "Mine", "Name", "Plan", "Pose", "Purse"];
pub(super) const EVENTS: [&str; 5] = ["Blow", "Cry", "Echo", "Glance", "Tale"];

/// The length of the state that `bytes` start with.
pub(super) fn state_len(tag: Tag, bytes: &[u8]) -> usize {
    match STATES[tag] {
        "Aim" => bytes.iter().position(|byte| byte & 0x80 == 0).unwrap() + 1,
        "Name" => 9 + usize::from(bytes[8]),
        "Flag" => 9,
        "Pose" => 1,
        "Mine" => 0,
        _ => 8,
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Route {
    Known,
    Owner,
    Group(Circle),
}

/// Runs `$body` with `$state` bound to the state in a `Set`.
macro_rules! with_state {
    ($set:expr, |$state:ident| $body:expr) => {
        with_state!($set, $state, $body, Aim Body Flag Mine Name Plan Pose Purse)
    };
    ($set:expr, $state:ident, $body:expr, $($name:ident)*) => {
        match $set {
            $(Set::$name($state) => $body,)*
            event => panic!("{event:?} is no state"),
        }
    };
}
pub(super) use with_state;

impl Set {
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Aim(_) => "Aim",
            Self::Blow(_) => "Blow",
            Self::Body(_) => "Body",
            Self::Cry(_) => "Cry",
            Self::Echo(_) => "Echo",
            Self::Flag(_) => "Flag",
            Self::Glance(_) => "Glance",
            Self::Mine(_) => "Mine",
            Self::Name(_) => "Name",
            Self::Plan(_) => "Plan",
            Self::Pose(_) => "Pose",
            Self::Purse(_) => "Purse",
            Self::Tale(_) => "Tale",
        }
    }

    pub(super) fn tag(&self) -> Tag {
        let position = |names: &[&str]| names.iter().position(|&name| name == self.name());
        position(&STATES).or_else(|| position(&EVENTS)).unwrap()
    }

    pub(super) fn route(&self) -> Route {
        match self {
            Self::Purse(_) | Self::Mine(_) => Route::Owner,
            Self::Plan(plan) => Route::Group(Circle::Party(plan.party.0)),
            Self::Flag(flag) => Route::Group(Circle::Team(flag.team.0)),
            _ => Route::Known,
        }
    }

    /// Where a state puts its entity.
    pub(super) fn position(&self) -> Option<[f32; 3]> {
        match *self {
            Self::Body(Body { at: [x, y] }) => Some([x, y, 0.0]),
            Self::Pose(Pose { at, .. }) => Some(at),
            _ => None,
        }
    }

    pub(super) fn is_marked(&self) -> bool {
        matches!(self, Self::Name(_) | Self::Purse(_) | Self::Plan(_) | Self::Flag(_))
    }

    /// Whether a state can be sent.
    pub(super) fn is_valid(&self) -> bool {
        !matches!(self, Self::Name(name) if name.text.len() > MAX_NAME)
            && self.position().iter().flatten().all(|coordinate| coordinate.is_finite())
    }

    /// Its fields as they travel.
    pub(super) fn bytes(&self, net_id: impl Fn(EntityId) -> u64) -> Vec<u8> {
        let entity = |id: &EntityId| varint(net_id(*id));
        let text = |text: &String| [&[text.len() as u8], text.as_bytes()].concat();
        match self {
            Self::Body(Body { at }) | Self::Echo(Echo { at }) => at.map(f32::to_le_bytes).concat(),
            Self::Pose(pose) => vec![pose.stance],
            Self::Name(name) => [name.mark.bytes(), text(&name.text)].concat(),
            Self::Purse(Purse { mark }) | Self::Plan(Plan { mark, .. }) => mark.bytes(),
            Self::Flag(flag) => [flag.mark.bytes(), vec![flag.team.0]].concat(),
            Self::Mine(_) => Vec::new(),
            Self::Aim(Aim { target: id })
            | Self::Cry(Cry { speaker: id })
            | Self::Glance(Glance { who: id }) => entity(id),
            Self::Blow(blow) => [entity(&blow.attacker), entity(&blow.target)].concat(),
            Self::Tale(tale) => [entity(&tale.about), text(&tale.text)].concat(),
        }
    }

    /// As `bytes`, for what a client has decoded.
    pub(super) fn decoded_bytes(&self) -> Vec<u8> {
        self.bytes(|id| if id == EntityId::NONE { 0 } else { id.get() })
    }

    pub(super) fn emit(&self, emitter: &Emitter<Self>) {
        match self {
            Self::Blow(event) => emitter.emit(event),
            Self::Cry(event) => emitter.emit(event),
            Self::Echo(event) => emitter.emit(event),
            Self::Glance(event) => emitter.emit(event),
            Self::Tale(event) => emitter.emit(event),
            state => panic!("{state:?} is no event"),
        }
    }
}
