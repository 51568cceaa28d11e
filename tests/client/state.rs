//! Entries, changes and exits, by the rules of `docs/wire-state.md`.

use std::time::Duration;

use serde_json::json;
use subs_runtime::prelude::*;
use subs_runtime::{ClientBuilder, ClientCore, CloseCause, Closed, Replica};

use crate::script::{self, Hit, block, catalog, datagram, frame, welcome_with};
use crate::script::{CATALOG, EVENTS, SNAPSHOTS, STATE};

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
struct Health(u8);

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_owner]
struct Purse(u16);

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
struct Stance(#[field(codec = Range(0, 2))] u8);

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
struct Target(EntityId);

#[derive(Clone, Debug, PartialEq, EventSet)]
enum Events {
    Health(Health),
    Hit(Hit),
    Purse(Purse),
    Stance(Stance),
    Target(Target),
}

const ENTERED: u8 = 6;
const CHANGED: u8 = 7;
const EXITED: u8 = 8;
const VIEW_COMPLETE: u8 = 9;

// The heads of parts: a tag, and two flags.
const HEALTH: u8 = 0;
const PURSE: u8 = 1 << 2;
const STANCE: u8 = 2 << 2;
const TARGET: u8 = 3 << 2;
const NO_STATE: u8 = 4 << 2;
const MORE: u8 = 1;
const REMOVED: u8 = 2;

type Builder = ClientBuilder<Events>;
type Core = ClientCore<Events>;

fn varint(mut number: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
    bytes
}

fn welcome_1_1(blocks: &[u8]) -> Vec<u8> {
    let mut welcome = welcome_with(100, blocks);
    welcome[2] = 1;
    welcome
}

fn welcomed_with(builder: Builder, catalog: &[u8]) -> Core {
    let mut core = builder.into_core();
    assert_eq!(core.next_message().unwrap(), b"\x01subs\x01\x01");
    core.receive(&welcome_1_1(catalog), Duration::ZERO);
    core
}

fn welcomed() -> Core {
    welcomed_with(Builder::default(), &catalog::<Events, NoCommands>())
}

/// A client that holds entity 5.
fn holding() -> Core {
    let mut core = welcomed();
    assert_eq!(read(&mut core, &[block(ENTERED, &[5, HEALTH, 9])]), ["5 enters [Health(9)]"]);
    core
}

fn value(value: &Events) -> String {
    let text = format!("{value:?}");
    text[text.find('(').unwrap() + 1..text.len() - 1].to_owned()
}

fn describe(incoming: Incoming<Events>) -> String {
    match incoming {
        Incoming::Entered { entity, states, .. } => {
            let states: Vec<_> = states.iter().map(value).collect();
            format!("{} enters [{}]", entity.get(), states.join(", "))
        }
        Incoming::Changed { entity, state, .. } => {
            format!("{} has {}", entity.get(), value(&state))
        }
        Incoming::Removed { entity, state, .. } => format!("{} loses {}", entity.get(), state.name),
        Incoming::Exited { entity, cause, .. } => format!("{} exits {cause:?}", entity.get()),
        Incoming::ViewComplete { tick, .. } => format!("complete at {tick}"),
        Incoming::Event { event, .. } => value(&event),
        other => panic!("unexpected {other:?}"),
    }
}

fn taken(core: &mut Core) -> Vec<String> {
    std::iter::from_fn(|| core.next_incoming().ok()?).map(describe).collect()
}

/// What the game gets of a frame with these blocks.
fn read(core: &mut Core, blocks: &[Vec<u8>]) -> Vec<String> {
    core.receive(&frame(101, blocks), Duration::ZERO);
    taken(core)
}

/// How the client has closed, which its last message must say too.
#[track_caller]
fn gave_up(core: &mut Core, what: &str) -> Closed {
    let closed = core.next_incoming().expect_err(what);
    assert_eq!(closed.cause, CloseCause::Client, "{what}");
    let last = std::iter::from_fn(|| core.next_message().map(<[u8]>::to_vec)).last();
    assert_eq!(last.unwrap()[..3], script::bye(closed.code.get()), "{what}");
    closed
}

#[test]
fn the_example_of_the_specification_reads_as_it_says() {
    let mut core = welcomed();
    read(&mut core, &[block(ENTERED, &[5, PURSE, 1, 0, 3, HEALTH, 1])]);
    let example =
        "03 e8 03 00 00   06 06 00 00  07 01 2a 04 1e 00   07 02 00 00  05 06   08 01 00 00  07";
    assert!(include_str!("../../docs/wire-state.md").contains(example));
    core.receive(&hex::decode(example.replace(' ', "")).unwrap(), Duration::ZERO);
    assert_eq!(
        taken(&mut core),
        ["7 enters [Health(42), Purse(30)]", "5 loses Purse", "3 exits Despawned"]
    );
    assert_eq!(core.stats().entities, 2);
}

#[test]
fn an_entity_may_enter_change_twice_and_exit_in_one_frame_and_then_return() {
    let mut core = welcomed();
    let blocks = [
        block(ENTERED, &[7, TARGET | MORE, 0, HEALTH, 9]),
        block(CHANGED, &[7, PURSE | REMOVED | MORE, HEALTH, 8, 7, HEALTH, 7]),
        block(EVENTS, &[0, 0, 1, 0]),
        block(EXITED, &[14]),
        block(VIEW_COMPLETE, b"ignored"),
    ];
    let expected = [
        &*format!("7 enters [Health(9), Target({:?})]", EntityId::NONE),
        "7 loses Purse",
        "7 has Health(8)",
        "7 has Health(7)",
        "Hit(1)",
        "7 exits OutOfView",
        "complete at 101",
    ]
    .map(str::to_owned);
    for _ in 0..2 {
        assert_eq!(read(&mut core, &blocks), expected);
    }
    assert_eq!((core.stats().entities, core.closed()), (0, None));
}

#[test]
fn the_blocks_may_be_empty() {
    let mut core = welcomed();
    assert!(read(&mut core, &[ENTERED, CHANGED, EXITED].map(|kind| block(kind, &[]))).is_empty());
    assert_eq!(core.closed(), None);
}

#[test]
fn the_largest_net_id_enters_and_exits() {
    let largest = (1 << 53) - 1;
    let blocks = [
        block(ENTERED, &[varint(largest), vec![HEALTH, 1]].concat()),
        block(EXITED, &varint(2 * largest + 1)),
    ];
    let expected = [format!("{largest} enters [Health(1)]"), format!("{largest} exits Despawned")];
    assert_eq!(read(&mut welcomed(), &blocks), expected);
}

#[test]
fn a_malformed_record_or_exit_ends_the_connection_and_says_why() {
    let too_large = [varint(1 << 53), vec![HEALTH, 1]].concat();
    let cases: &[(u8, &[u8], &str)] = &[
        (ENTERED, &[0, HEALTH, 1], "0 is no net id"),
        (ENTERED, &too_large, "9007199254740992 is no net id"),
        (ENTERED, &[0x87, 0, HEALTH, 1], "cannot read a net id"),
        (ENTERED, &[0x87], "cannot read a net id"),
        (ENTERED, &[5, HEALTH, 1], "entity 5 enters, but is held already"),
        (ENTERED, &[7, HEALTH, 1, 7, PURSE, 1, 0], "entity 7 enters, but is held already"),
        (ENTERED, &[7], "cannot read the head"),
        (ENTERED, &[7, 0x80, 0, 1], "cannot read the head"),
        (ENTERED, &[7, HEALTH | MORE, 1], "cannot read the head"),
        (ENTERED, &[7, HEALTH | MORE, 1, HEALTH, 2], "the tag 0 twice"),
        (ENTERED, &[7, HEALTH | REMOVED], "enters with a removal"),
        (ENTERED, &[7, NO_STATE], "tag 4"),
        (ENTERED, &[7, PURSE, 1], "`Purse.0`"),
        (ENTERED, &[7, STANCE, 3], "`Stance.0`"),
        (ENTERED, &[7, STANCE, 0b100], "`Stance"),
        (CHANGED, &[7, HEALTH, 1], "entity 7 changes, but is not held"),
        (CHANGED, &[7, HEALTH | REMOVED], "entity 7 changes, but is not held"),
        (CHANGED, &[0, HEALTH, 1], "entity 0 changes, but is not held"),
        (CHANGED, &[5], "cannot read the head"),
        (CHANGED, &[5, HEALTH | MORE, 1], "cannot read the head"),
        (CHANGED, &[5, HEALTH | MORE, 1, HEALTH | REMOVED], "the tag 0 twice"),
        (CHANGED, &[5, NO_STATE], "tag 4"),
        (CHANGED, &[5, NO_STATE | REMOVED], "tag 4"),
        (CHANGED, &[5, PURSE, 1], "`Purse.0`"),
        (CHANGED, &[5, STANCE, 0b100], "`Stance"),
        (EXITED, &[14], "entity 7 exits, but is not held"),
        (EXITED, &[1], "entity 0 exits, but is not held"),
        (EXITED, &[10, 11], "entity 5 exits, but is not held"),
        (EXITED, &[0x8a, 0], "cannot read an exit"),
        (EXITED, &[0x8a], "cannot read an exit"),
    ];
    for &(kind, contents, problem) in cases {
        let mut core = holding();
        // A record must not run on into the next block.
        let got = read(&mut core, &[block(kind, contents), block(VIEW_COMPLETE, &[])]);
        assert!(!got.iter().any(|line| line.starts_with("complete")), "{problem}: {got:?}");
        let closed = gave_up(&mut core, problem);
        assert_eq!(closed.code, CloseCode::PROTOCOL_ERROR, "{problem}");
        assert!(closed.reason.contains(problem), "{problem}: {closed}");
    }
}

#[test]
fn each_block_comes_at_most_once_and_in_its_order() {
    let order = [STATE, ENTERED, CHANGED, EVENTS, SNAPSHOTS, EXITED, VIEW_COMPLETE];
    let empty = |kind| block(kind, if kind == EVENTS { &[0] } else { &[] });
    for (first_place, &first) in order.iter().enumerate() {
        for (second_place, &second) in order.iter().enumerate() {
            let mut core = welcomed();
            core.receive(&frame(101, &[empty(first), empty(second)]), Duration::ZERO);
            while let Ok(Some(_)) = core.next_incoming() {}
            let is_legal = first_place < second_place || (first, second) == (EVENTS, EVENTS);
            let expected = (!is_legal).then_some(CloseCode::PROTOCOL_ERROR);
            assert_eq!(core.closed().map(|closed| closed.code), expected, "{first}, {second}");
        }
    }
}

#[test]
fn the_blocks_are_malformed_outside_a_frame() {
    for kind in [ENTERED, CHANGED, EXITED, VIEW_COMPLETE] {
        let mut core = welcomed();
        core.receive(&datagram(101, &[block(kind, &[])]), Duration::ZERO);
        assert_eq!(gave_up(&mut core, "a datagram").code, CloseCode::PROTOCOL_ERROR);

        let blocks = [catalog::<Events, NoCommands>(), block(kind, &[])].concat();
        let mut core = welcomed_with(Builder::default(), &blocks);
        assert_eq!(gave_up(&mut core, "a WELCOME").code, CloseCode::PROTOCOL_ERROR);
    }
}

#[test]
fn a_client_with_no_states_ignores_the_blocks_in_any_message_and_order() {
    let strays = [VIEW_COMPLETE, EXITED, EXITED, CHANGED, ENTERED].map(|kind| block(kind, &[0xff]));
    let blocks = [strays.concat(), catalog::<script::Events, script::Commands>()].concat();
    let mut core = script::welcomed_with(script::Builder::default(), welcome_1_1(&blocks));
    script::feed(
        &mut core,
        [frame(101, &strays), datagram(101, &strays), script::hit_frame(102, 1)],
    );
    assert_eq!(script::taken(&mut core), ["102: Hit(1)"]);
    assert_eq!(core.closed(), None);
}

/// The catalog of a server that has these states, with no fields, and nothing else.
fn unit_states(names: impl Iterator<Item = String>) -> Vec<u8> {
    let states: Vec<_> =
        names.map(|name| json!({"name": name, "delivery": "state", "fields": []})).collect();
    let document = json!({"format": 1, "events": [], "commands": [], "states": states});
    block(CATALOG, document.to_string().as_bytes())
}

#[test]
fn a_record_has_up_to_64_parts() {
    let catalog = unit_states((0..65).map(|tag| format!("S{tag:02}")));
    let record = |parts: u64| {
        let heads = (0..parts).flat_map(|tag| varint(tag << 2 | u64::from(tag + 1 < parts)));
        [7].into_iter().chain(heads).collect::<Vec<u8>>()
    };
    for too_many_in in [ENTERED, CHANGED] {
        let mut core = welcomed_with(Builder::default(), &catalog);
        if too_many_in == CHANGED {
            let blocks = [block(ENTERED, &record(64)), block(CHANGED, &record(64))];
            assert_eq!(read(&mut core, &blocks), ["7 enters []"]);
            assert_eq!(core.closed(), None);
        }
        read(&mut core, &[block(too_many_in, &record(65))]);
        assert_eq!(gave_up(&mut core, "65 parts").reason, "a record has more than 64 states");
    }
}

#[test]
fn a_client_holds_up_to_max_entities_and_entries_count_before_exits() {
    let entry = |net_id: u8| block(ENTERED, &[net_id, HEALTH, 1]);
    let builder = Builder::default().max_entities(2);
    let mut core = welcomed_with(builder, &catalog::<Events, NoCommands>());
    for blocks in [&[entry(1)][..], &[entry(2), block(EXITED, &[2])], &[entry(3)]] {
        assert_eq!(read(&mut core, blocks).len(), blocks.len());
    }
    assert_eq!((core.stats().entities, core.closed()), (2, None));

    assert!(read(&mut core, &[entry(4), block(EXITED, &[4])]).is_empty());
    let closed = gave_up(&mut core, "a third entity");
    assert_eq!((closed.code, closed.code.get()), (CloseCode::TOO_MANY_ENTITIES, 4015));
    assert_eq!(closed.reason, "more entities than `max_entities` (2)");
}

#[test]
fn a_newer_servers_states_and_fields_are_stepped_over() {
    #[derive(NetState)]
    #[route_to_known]
    struct Banner(#[field(max = 9)] String, bool);
    #[derive(NetState)]
    #[route_to_known]
    struct Health(u8, Option<u8>);
    #[derive(EventSet)]
    enum Newer {
        Banner(Banner),
        Health(Health),
    }
    let (banner, health) = (0, 1 << 2);
    let mut core = welcomed_with(Builder::default(), &catalog::<Newer, NoCommands>());
    let blocks = [
        block(ENTERED, &[1, banner | MORE, 2, b'h', b'i', 1, health, 9, 1, 99, 2, banner, 0, 0]),
        block(CHANGED, &[1, banner | REMOVED, 2, banner | MORE, 1, b'!', 0, health, 8, 0]),
        block(EXITED, &[4]),
    ];
    assert_eq!(
        read(&mut core, &blocks),
        ["1 enters [Health(9)]", "2 enters []", "2 has Health(8)", "2 exits OutOfView"]
    );
    assert_eq!((core.stats().unknown_states, core.closed()), (4, None));
}

#[test]
fn a_replica_keeps_the_latest_of_what_is_held() {
    let (mut core, mut replica) = (welcomed(), Replica::new());
    let frames = [
        [block(ENTERED, &[9, PURSE | MORE, 30, 0, HEALTH, 1, 2, PURSE, 7, 0, 4, HEALTH, 4])],
        [block(
            CHANGED,
            &[9, PURSE | REMOVED | MORE, HEALTH, 5, 2, HEALTH | MORE, 6, STANCE | REMOVED],
        )],
        [block(EVENTS, &[0, 0, 1, 0])],
        [block(EXITED, &[9])],
    ];
    frames.iter().for_each(|blocks| core.receive(&frame(101, blocks), Duration::ZERO));
    while let Some(incoming) = core.next_incoming().unwrap() {
        replica.apply(&incoming);
    }
    let [two, four, nine] = [2, 4, 9].map(EntityId::new);
    assert!(replica.entities().eq([two, nine]));
    assert!(replica.iter().eq([(two, &Health(6)), (nine, &Health(5))]));
    assert!(replica.iter().eq([(two, &Purse(7))]));
    assert_eq!((replica.get::<Purse>(nine), replica.get::<Health>(four)), (None, None));
}
