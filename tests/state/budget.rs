//! What a frame carries when `max_state_bytes` binds.

use std::ops::Range;

use crate::game::*;

/// An entry or change of a `Body` takes 10 bytes and a block's header 4, so a frame has four.
const BUDGET: usize = 48;

fn tight() -> (Game, SessionId) {
    let mut hub = Game::new(Config::default().max_state_bytes(BUDGET));
    let session = viewer(&mut hub, Interest::around([0.0, 0.0], 1000.0));
    (hub, session)
}

/// Puts each entity as far away as its id says, and `y` to the side. The farthest is set first.
fn put(hub: &mut Game, ids: Range<u16>, y: f32) {
    ids.rev().for_each(|id| hub.set(EntityId::new(id.into()), &Body([id.into(), y])));
}

/// Lets the session catch up.
fn settle(hub: &mut Game, session: SessionId) {
    while !tick(hub, session).is_empty() {}
}

#[derive(Debug, Default, PartialEq)]
struct Frame {
    entered: Vec<u64>,
    changed: Vec<u64>,
    exited: Vec<u64>,
    is_complete: bool,
}

fn frame(hub: &mut Game, session: SessionId) -> Frame {
    // The frame's header and `VIEW_COMPLETE` stand outside the budget.
    assert!(hub.tick().traffic.bytes <= 5 + BUDGET as u64 + 4);
    let mut frame = Frame::default();
    for incoming in hub.received(session) {
        match incoming {
            Incoming::Entered { entity, .. } => frame.entered.push(entity.get()),
            Incoming::Changed { entity, .. } => frame.changed.push(entity.get()),
            Incoming::Exited { entity, .. } => frame.exited.push(entity.get()),
            Incoming::ViewComplete { .. } => frame.is_complete = true,
            other => panic!("unexpected {other:?}"),
        }
    }
    for ids in [&mut frame.entered, &mut frame.changed, &mut frame.exited] {
        ids.sort_unstable();
    }
    frame
}

fn entries(ids: Range<u64>, is_complete: bool) -> Frame {
    Frame { entered: ids.collect(), is_complete, ..Frame::default() }
}

#[test]
fn entries_go_nearest_first_and_then_the_view_is_complete_again() {
    let (mut hub, session) = tight();
    put(&mut hub, 0..10, 0.0);
    assert_eq!(frame(&mut hub, session), entries(0..4, false));
    assert!(hub.holds(session, EntityId::new(3)) && !hub.holds(session, EntityId::new(4)));
    assert_eq!(frame(&mut hub, session), entries(4..8, false));
    assert_eq!(frame(&mut hub, session), entries(8..10, true));
    assert_eq!(frame(&mut hub, session), Frame::default());
    assert_eq!(hub.session_stats(session).unwrap().traffic.held_back, 6 + 2);
}

#[test]
fn entries_that_just_fit_are_not_held_back() {
    let (mut hub, session) = tight();
    put(&mut hub, 0..4, 0.0);
    assert_eq!(frame(&mut hub, session), entries(0..4, false));
    assert_eq!(hub.stats().traffic.held_back, 0);
}

#[test]
fn exits_go_first_and_then_the_sessions_own_entities() {
    let (mut hub, session) = tight();
    put(&mut hub, 20..30, 0.0);
    settle(&mut hub, session);

    (20..30).for_each(|id| hub.despawn(EntityId::new(id)));
    put(&mut hub, 0..10, 0.0);
    hub.set_owner(EntityId::new(9), session);
    let expected = Frame { entered: vec![0, 1, 9], exited: (20..30).collect(), ..Frame::default() };
    assert_eq!(frame(&mut hub, session), expected);
}

#[test]
fn a_change_of_the_sessions_own_entity_is_in_every_frame() {
    let (mut hub, session) = tight();
    put(&mut hub, 0..30, 0.0);
    hub.set_owner(EntityId::new(29), session);
    settle(&mut hub, session);
    for step in 1..20u8 {
        put(&mut hub, 0..30, step.into());
        assert!(frame(&mut hub, session).changed.contains(&29), "step {step}");
    }
}

#[test]
fn changes_go_longest_waiting_first_and_do_not_complete_the_view_again() {
    let (mut hub, session) = tight();
    put(&mut hub, 0..12, 0.0);
    settle(&mut hub, session);
    for round in 0..3u8 {
        let mut changed = Vec::new();
        for step in 1..=3 {
            put(&mut hub, 0..12, (3 * round + step).into());
            changed.extend(frame(&mut hub, session).changed);
        }
        changed.sort_unstable();
        assert_eq!(changed, (0..12).collect::<Vec<_>>(), "round {round}");
    }
    assert!((0..4).all(|_| !frame(&mut hub, session).is_complete));
}

#[test]
fn entries_and_changes_share_the_rest_evenly() {
    let (mut hub, session) = tight();
    put(&mut hub, 0..8, 0.0);
    settle(&mut hub, session);
    put(&mut hub, 0..16, 1.0);
    for _ in 0..4 {
        let Frame { entered, changed, .. } = frame(&mut hub, session);
        assert_eq!((entered.len(), changed.len()), (2, 2));
    }
}

#[test]
fn a_far_entry_does_not_starve_behind_nearer_ones() {
    let (mut hub, session) = tight();
    hub.set(WOLF, &body(900.0));
    for step in 0..4 {
        put(&mut hub, 4 * step..4 * step + 4, 0.0);
        frame(&mut hub, session);
        assert_eq!(hub.holds(session, WOLF), step == 3, "step {step}");
    }
}

#[test]
fn what_was_held_back_arrives_as_it_is_by_then() {
    let (mut hub, session) = tight();
    put(&mut hub, 0..4, 0.0);
    hub.set(WOLF, &body(800.0));
    hub.set(HERO, &body(900.0));
    hub.emit(&Hit(WOLF));
    // An event does not wait for its entity's entry.
    assert_eq!(tick(&mut hub, session)[4..], ["Hit(wolf)"]);

    hub.set(WOLF, &body(801.0));
    hub.despawn(HERO);
    assert_eq!(tick(&mut hub, session), ["wolf enters: Body(801)", "complete"]);
}

#[test]
fn more_exits_than_fit_take_several_frames() {
    let (mut hub, session) = tight();
    put(&mut hub, 0..60, 0.0);
    settle(&mut hub, session);
    hub.set_interest(session, Interest::blind());
    let exits = [(); 3].map(|()| frame(&mut hub, session).exited.len());
    assert_eq!(exits, [BUDGET - 4, 60 - (BUDGET - 4), 0]);
}

#[test]
fn neither_state_nor_events_crowd_the_other_out() {
    let mut hub = Game::new(small_frames());
    let session = viewer(&mut hub, Interest::around([0.0, 0.0], 1000.0));
    put(&mut hub, 0..100, 0.0);
    (0..200).for_each(|number| hub.emit(&News(number)));
    for _ in 0..4 {
        let traffic = hub.tick().traffic;
        // State has at most half of the frame, though its budget is far larger.
        assert!((4..10).contains(&traffic.entries) && traffic.delivered >= 20, "{traffic:?}");
        assert!(traffic.bytes <= 200);
    }
    assert!(got(&mut hub, session).iter().all(|line| !line.starts_with("lost")));
}
