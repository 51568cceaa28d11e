//! Frames and datagrams: their blocks, their ticks, and what is wrong with them.

use subs_runtime::prelude::*;

use crate::script::*;

#[test]
fn the_example_of_the_specification_reads_as_it_says() {
    let mut core = welcomed();
    feed(&mut core, [hex::decode("03e803000002010000030404000002010c00").unwrap()]);
    assert_eq!(taken(&mut core), ["lost 3", "998: Hit(12)"]);
}

#[test]
fn blocks_reach_the_game_in_order_with_their_ticks() {
    let mut core = welcomed();
    let message = frame(
        300,
        &[
            block(LOST, &[0x80, 0x01]),
            block(STATE, b"hp"),
            block(EVENTS, &[0xc8, 0x01, HIT, 1, 0, HIT, 2, 0]),
            block(EVENTS, &[0, HIT, 3, 0]),
            block(SNAPSHOTS, &[MOVE, 4]),
        ],
    );
    feed(&mut core, [message.clone(), hit_frame(300, 5)]);
    let expected = [
        "lost 128",
        "300: state b\"hp\"",
        "100: Hit(1)",
        "100: Hit(2)",
        "300: Hit(3)",
        "300: Move(4)",
        "300: Hit(5)",
    ];
    assert_eq!(taken(&mut core), expected);
    let stats = core.stats();
    assert_eq!(stats.snapshots, 1);
    assert_eq!((stats.frames, stats.events, stats.lost, stats.inbox_bytes), (2, 4, 128, 0));
    assert_eq!(stats.bytes, (message.len() + hit_frame(300, 5).len()) as u64);
}

#[test]
fn an_entity_is_its_net_id_and_zero_is_none() {
    let mut core = welcomed();
    feed(&mut core, [frame(101, &[block(EVENTS, &[0, SPAWN, 9, SPAWN, 0])])]);
    for expected in [EntityId::new(9), EntityId::NONE] {
        let Ok(Some(Incoming::Event { event, .. })) = core.next_incoming() else {
            panic!("no event")
        };
        assert_eq!(event, Events::Spawn(Spawn(expected)));
    }
}

#[test]
fn unknown_kinds_blocks_and_trailing_bytes_are_ignored() {
    let mut core = welcomed();
    feed(
        &mut core,
        [
            vec![200],
            vec![255, 1, 2, 3],
            frame(
                101,
                &[
                    block(0, b""),
                    block(LOST, &[2, 0xff, 0xff]),
                    block(6, &[HIT, 9, 9]),
                    block(EVENTS, &[0, HIT, 1, 0]),
                ],
            ),
            datagram(101, &[block(200, b"new"), block(SNAPSHOTS, &[MOVE, 2])]),
            [ping(5), vec![1, 2]].concat(),
            [pong(5), vec![1, 2]].concat(),
        ],
    );
    assert_eq!(taken(&mut core), ["lost 2", "101: Hit(1)", "101: Move(2)"]);
    assert_eq!(core.closed(), None);
    let sent = sent(&mut core);
    assert!(sent.contains(&pong(5)) && sent.contains(&ack(1)), "{sent:?}");
}

#[test]
fn a_newer_servers_events_and_fields_are_passed_over() {
    #[derive(NetEvent)]
    #[broadcast]
    struct Banner(#[field(max = 9)] String, bool);
    #[derive(NetEvent)]
    #[broadcast]
    struct Hit(u16, Option<u8>);
    #[derive(EventSet)]
    enum Newer {
        Banner(Banner),
        Hit(Hit),
    }
    let mut core =
        welcomed_with(Builder::default(), welcome_with(0, &catalog::<Newer, Commands>()));
    feed(
        &mut core,
        [frame(1, &[block(EVENTS, &[0, 1, 7, 0, 1, 99, 0, 2, b'h', b'i', 1, 1, 8, 0, 0])])],
    );
    assert_eq!(taken(&mut core), ["1: Hit(7)", "1: Hit(8)"]);
    assert_eq!((core.stats().unknown_events, core.closed()), (1, None));
}

#[test]
fn a_snapshot_older_than_the_newest_of_its_type_is_dropped() {
    let mut core = welcomed();
    feed(
        &mut core,
        [
            datagram(105, &[block(SNAPSHOTS, &[MOVE, 1])]),
            datagram(104, &[block(SNAPSHOTS, &[MOVE, 2, AIM, 3])]),
            datagram(105, &[block(SNAPSHOTS, &[MOVE, 4])]),
            frame(103, &[block(EVENTS, &[0, HIT, 5, 0]), block(SNAPSHOTS, &[MOVE, 6, AIM, 7])]),
            frame(106, &[block(SNAPSHOTS, &[AIM, 8])]),
            datagram(105, &[block(SNAPSHOTS, &[AIM, 9])]),
        ],
    );
    assert_eq!(
        taken(&mut core),
        ["105: Move(1)", "104: Aim(3)", "105: Move(4)", "103: Hit(5)", "106: Aim(8)"]
    );
    assert_eq!(core.stats().stale_snapshots, 4);
}

#[test]
fn ticks_carry_on_where_their_low_bits_wrap() {
    for wrap in [1u64 << 32, 1 << 52] {
        let mut core = welcomed_with(Builder::default(), welcome(wrap - 2));
        feed(
            &mut core,
            [
                datagram(1, &[block(SNAPSHOTS, &[MOVE, 1])]),
                hit_frame(u32::MAX, 2),
                datagram(u32::MAX, &[block(SNAPSHOTS, &[MOVE, 3])]),
                frame(2, &[block(EVENTS, &[3, HIT, 4, 0])]),
            ],
        );
        let expected = [(wrap + 1, "Move(1)"), (wrap - 1, "Hit(2)"), (wrap - 1, "Hit(4)")];
        assert_eq!(taken(&mut core), expected.map(|(tick, event)| format!("{tick}: {event}")));
    }
}

#[test]
fn a_tick_is_read_against_the_newest_and_not_the_first() {
    let mut core = welcomed();
    let ticks = (1..10u64).map(|step| step << 30);
    feed(&mut core, ticks.clone().map(|tick| hit_frame(tick as u32, 0)));
    assert_eq!(taken(&mut core), ticks.map(|tick| format!("{tick}: Hit(0)")).collect::<Vec<_>>());
}

#[test]
fn a_malformed_message_ends_the_connection_after_what_came_before_it() {
    let ordered = block(EVENTS, &[0, HIT, 1, 0]);
    for (what, message) in [
        ("an empty message", vec![]),
        ("a HELLO, which only a client sends", HELLO.to_vec()),
        ("a COMMANDS, likewise", vec![5, 0, 1]),
        ("an ACK, likewise", ack(1)),
        ("a BYE, likewise", bye(1000)),
        ("a short TICK", vec![3, 1, 0, 0]),
        ("a short DATAGRAM", vec![4]),
        ("a short PING", vec![7, 1]),
        ("a short PONG", vec![8, 1]),
        ("a short KICK", vec![9, 1]),
        ("an illegal code", kick(1005, b"")),
        ("a reason that is not UTF-8", kick(1000, &[0xff])),
        ("a long reason", kick(1000, &[b'x'; 124])),
        ("a short header", frame(102, &[vec![EVENTS, 1]])),
        ("a block past the end", frame(102, &[vec![99, 0xff, 0xff, 0xff, 0]])),
        ("an empty LOST", frame(102, &[block(LOST, &[])])),
        ("a padded varint", frame(102, &[block(LOST, &[0x81, 0])])),
        ("an endless varint", frame(102, &[block(LOST, &[0xff; 11])])),
        ("no age", frame(102, &[block(EVENTS, &[])])),
        ("an age from before tick 0", frame(102, &[block(EVENTS, &[103, HIT, 1, 0])])),
        ("a tick before 0", hit_frame(u32::MAX, 1)),
        ("an unknown tag", frame(102, &[block(EVENTS, &[0, 4])])),
        (
            "an event that runs past its block",
            frame(102, &[block(EVENTS, &[0, HIT, 1]), ordered.clone()]),
        ),
        ("ordered events in a datagram", datagram(102, std::slice::from_ref(&ordered))),
        ("a loss in a datagram", datagram(102, &[block(LOST, &[1])])),
        ("a catalog in a frame", frame(102, &[block(CATALOG, b"{}")])),
        ("a loss after events", frame(102, &[block(EVENTS, &[0]), block(LOST, &[1])])),
        ("events after snapshots", frame(102, &[block(SNAPSHOTS, &[]), ordered.clone()])),
        (
            "two blocks of snapshots",
            frame(102, &[block(SNAPSHOTS, &[]), block(SNAPSHOTS, &[MOVE, 1])]),
        ),
        ("state in a datagram", datagram(102, &[block(STATE, b"hp")])),
    ] {
        let mut core = welcomed();
        feed(&mut core, [hit_frame(101, 7), message, hit_frame(103, 8)]);
        assert_eq!(taken(&mut core), ["101: Hit(7)"], "{what}");
        assert!(!gave_up(&mut core, CloseCode::PROTOCOL_ERROR).reason.is_empty(), "{what}");
    }
}

#[test]
fn a_malformed_frame_does_not_hide_behind_a_later_kick() {
    let mut core = welcomed();
    feed(&mut core, [frame(101, &[block(EVENTS, &[0, HIT])]), kick(1000, b"")]);
    assert_eq!(core.next_incoming().unwrap_err().code, CloseCode::PROTOCOL_ERROR);
    assert!(sent(&mut core).is_empty());
}

#[test]
fn a_frame_may_be_as_large_as_announced_and_no_larger() {
    let of_len = |len: usize| frame(101, &[block(STATE, &vec![0; len - 9])]);
    let mut core = welcomed();
    feed(&mut core, [of_len(MAX_FRAME), of_len(MAX_FRAME + 1)]);
    assert_eq!(taken(&mut core).len(), 1);
    gave_up(&mut core, CloseCode::MESSAGE_TOO_LARGE);
}
