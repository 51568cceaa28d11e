//! A server's messages, written byte by byte from the specification and not by the runtime.

use std::time::Duration;

use subs_runtime::prelude::*;
use subs_runtime::schema::Catalog;
use subs_runtime::{ClientBuilder, ClientCore, CloseCause, Closed};

#[derive(Debug, PartialEq, NetEvent)]
#[broadcast]
#[net(unreliable)]
pub(crate) struct Aim(pub u8);

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
pub(crate) struct Hit(pub u16);

#[derive(Debug, PartialEq, NetEvent)]
#[broadcast]
#[net(unreliable)]
pub(crate) struct Move(pub u8);

#[derive(Debug, PartialEq, NetEvent)]
#[broadcast]
pub(crate) struct Spawn(pub EntityId);

#[derive(Debug, PartialEq, EventSet)]
pub(crate) enum Events {
    Hit(Hit),
    Move(Move),
    Aim(Aim),
    Spawn(Spawn),
}

#[derive(Debug, NetEvent)]
#[route_to_server]
pub(crate) struct Attack(pub EntityId);

#[derive(Debug, NetEvent)]
#[route_to_server]
pub(crate) struct Say(#[field(max = 100)] pub String);

#[derive(Debug, EventSet)]
pub(crate) enum Commands {
    Say(Say),
    Attack(Attack),
}

// Tags, which follow the order of the names.
pub(crate) const AIM: u8 = 0;
pub(crate) const HIT: u8 = 1;
pub(crate) const MOVE: u8 = 2;
pub(crate) const SPAWN: u8 = 3;

pub(crate) const CATALOG: u8 = 1;
pub(crate) const LOST: u8 = 2;
pub(crate) const STATE: u8 = 3;
pub(crate) const EVENTS: u8 = 4;
pub(crate) const SNAPSHOTS: u8 = 5;

pub(crate) const HELLO: &[u8] = b"\x01subs\x01\x01";
pub(crate) const MAX_MESSAGE: usize = 126;
pub(crate) const MAX_FRAME: usize = 300;

pub(crate) type Builder = ClientBuilder<Events, Commands>;
pub(crate) type Core = ClientCore<Events, Commands>;

pub(crate) fn block(kind: u8, contents: &[u8]) -> Vec<u8> {
    [&[kind], &contents.len().to_le_bytes()[..3], contents].concat()
}

pub(crate) fn catalog<E: EventSet, C: EventSet>() -> Vec<u8> {
    block(CATALOG, Catalog::of::<E, C>().to_json().as_bytes())
}

/// For session 77, at 30 ticks a second.
pub(crate) fn welcome_with(tick: u64, blocks: &[u8]) -> Vec<u8> {
    let limits = [MAX_MESSAGE, MAX_FRAME].map(|limit| (limit as u32).to_le_bytes()).concat();
    [&[2, 1, 0][..], &77u64.to_le_bytes(), &tick.to_le_bytes(), &[30, 0], &limits, blocks].concat()
}

pub(crate) fn welcome(tick: u64) -> Vec<u8> {
    welcome_with(tick, &catalog::<Events, Commands>())
}

fn numbered(kind: u8, number: u32) -> Vec<u8> {
    [&[kind][..], &number.to_le_bytes()].concat()
}

pub(crate) fn frame(tick: u32, blocks: &[Vec<u8>]) -> Vec<u8> {
    [numbered(3, tick), blocks.concat()].concat()
}

pub(crate) fn datagram(tick: u32, blocks: &[Vec<u8>]) -> Vec<u8> {
    [numbered(4, tick), blocks.concat()].concat()
}

/// A frame with one `Hit` of its own tick.
pub(crate) fn hit_frame(tick: u32, damage: u8) -> Vec<u8> {
    frame(tick, &[block(EVENTS, &[0, HIT, damage, 0])])
}

pub(crate) fn ack(frames: u32) -> Vec<u8> {
    numbered(6, frames)
}

pub(crate) fn ping(number: u32) -> Vec<u8> {
    numbered(7, number)
}

pub(crate) fn pong(number: u32) -> Vec<u8> {
    numbered(8, number)
}

pub(crate) fn kick(code: u16, reason: &[u8]) -> Vec<u8> {
    [&[9][..], &code.to_le_bytes(), reason].concat()
}

pub(crate) fn bye(code: u16) -> Vec<u8> {
    [&[10][..], &code.to_le_bytes()].concat()
}

/// A client that has sent its `HELLO`.
pub(crate) fn greeting(builder: Builder) -> Core {
    let mut core = builder.into_core();
    assert_eq!(sent(&mut core), [HELLO]);
    core
}

pub(crate) fn welcomed_with(builder: Builder, welcome: Vec<u8>) -> Core {
    let mut core = greeting(builder);
    feed(&mut core, [welcome]);
    assert_eq!(core.closed(), None);
    core
}

pub(crate) fn welcomed() -> Core {
    welcomed_with(Builder::default(), welcome(100))
}

pub(crate) fn feed(core: &mut Core, messages: impl IntoIterator<Item = Vec<u8>>) {
    for message in messages {
        core.receive(&message, Duration::ZERO);
    }
}

pub(crate) fn sent(core: &mut Core) -> Vec<Vec<u8>> {
    std::iter::from_fn(|| core.next_message().map(<[u8]>::to_vec)).collect()
}

pub(crate) fn describe(incoming: Incoming<Events>) -> String {
    match incoming {
        Incoming::Event { tick, event, .. } => {
            let event = format!("{event:?}");
            format!("{tick}: {}", &event[event.find('(').unwrap() + 1..event.len() - 1])
        }
        Incoming::State { tick, bytes, .. } => format!("{tick}: state {bytes:?}"),
        Incoming::Lost(lost) => format!("lost {}", lost.count),
        other => panic!("unexpected {other:?}"),
    }
}

/// All that waits for the game, such as `101: Hit(7)`.
pub(crate) fn taken(core: &mut Core) -> Vec<String> {
    std::iter::from_fn(|| core.next_incoming().ok()?).map(describe).collect()
}

/// Checks that the client has closed with `code`, and that its last word says so.
#[track_caller]
pub(crate) fn gave_up(core: &mut Core, code: CloseCode) -> Closed {
    let closed = core.next_incoming().unwrap_err();
    assert_eq!((closed.code, closed.cause), (code, CloseCause::Client), "{closed}");
    let last = sent(core).pop().expect("a BYE");
    assert_eq!(last[..3], bye(code.get()));
    assert!(last.len() <= 126 && closed.reason.starts_with(str::from_utf8(&last[3..]).unwrap()));
    closed
}
