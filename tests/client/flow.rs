//! Acknowledgements, pings and the bounded inbox.

use std::time::Duration;

use crate::script::*;

/// What the inbox counts for a `hit_frame`.
const HIT_COST: usize = 8 + 64;

#[test]
fn frames_are_acknowledged_before_the_game_looks_and_datagrams_never() {
    let mut core = welcomed();
    feed(&mut core, [hit_frame(101, 1)]);
    assert_eq!(sent(&mut core), [ack(1)]);
    feed(&mut core, [datagram(102, &[block(SNAPSHOTS, &[MOVE, 1])])]);
    assert!(sent(&mut core).is_empty());
    feed(&mut core, [hit_frame(102, 2), frame(103, &[])]);
    assert_eq!(sent(&mut core), [ack(3)]);
}

#[test]
fn a_quiet_frame_is_acknowledged_only_when_the_server_asks() {
    let quiet = |tick| [&[11], &hit_frame(tick, 1)[1..]].concat();
    let mut core = welcomed();
    feed(&mut core, [quiet(101), quiet(102)]);
    assert!(sent(&mut core).is_empty());
    feed(&mut core, [vec![12]]);
    assert_eq!(sent(&mut core), [ack(2)]);
    feed(&mut core, [vec![12], quiet(103)]);
    assert!(sent(&mut core).is_empty());
    feed(&mut core, [hit_frame(104, 1)]);
    assert_eq!(sent(&mut core), [ack(4)]);
    assert_eq!(taken(&mut core).len(), 4);
}

#[test]
fn the_last_ping_is_answered_and_the_answer_measures_the_round_trip() {
    let mut core = welcomed();
    feed(&mut core, [ping(8), ping(9)]);
    assert_eq!(sent(&mut core), [pong(9), ping(1)]);
    core.receive(&pong(2), Duration::from_millis(10));
    assert_eq!(core.stats().round_trip, None);
    core.receive(&pong(1), Duration::from_millis(80));
    core.receive(&pong(1), Duration::from_millis(900));
    assert_eq!(core.stats().round_trip, Some(Duration::from_millis(80)));
}

#[test]
fn a_full_inbox_keeps_frames_holds_the_ack_and_drops_datagrams() {
    let mut core = welcomed_with(Builder::default().max_inbox_bytes(2 * HIT_COST), welcome(100));
    feed(&mut core, [hit_frame(101, 1), hit_frame(102, 2)]);
    assert_eq!(sent(&mut core), [ack(2)]);

    feed(&mut core, [hit_frame(103, 3), datagram(103, &[block(SNAPSHOTS, &[MOVE, 1])]), ping(4)]);
    assert_eq!(sent(&mut core), [pong(4), ping(1)]);
    assert_eq!((core.stats().datagrams_dropped, core.stats().inbox_bytes), (1, 3 * HIT_COST));

    core.next_incoming().unwrap();
    assert_eq!(sent(&mut core), [ack(3)]);
    assert_eq!(taken(&mut core), ["102: Hit(2)", "103: Hit(3)"]);
}

#[test]
fn at_twice_its_limit_the_inbox_wants_no_more_even_of_empty_frames() {
    let mut core = welcomed_with(Builder::default().max_inbox_bytes(128), welcome(100));
    feed(&mut core, (101..105).map(|tick| frame(tick, &[])));
    assert!(core.wants_messages());
    feed(&mut core, [frame(105, &[])]);
    assert!(!core.wants_messages());
    assert_eq!(core.next_incoming(), Ok(None));
    assert!(core.wants_messages());
}
