//! The order within a frame and across frames, and what a skipped session gets.

use std::io::Write;

use crate::game::*;

#[test]
fn a_frame_has_its_parts_in_order() {
    let mut hub = Game::new(Config::default().log_ticks(1));
    let cub = EntityId::new(1);
    hub.set(WOLF, &Health(9));
    hub.set(HERO, &Health(9));
    hub.set(HERO, &Target(WOLF));
    let session = viewer(&mut hub, Interest::world());
    hub.stall(session);
    hub.emit(&News(1));
    hub.tick();
    hub.resume(session);

    // Made in the opposite order.
    hub.despawn(WOLF);
    hub.emit(&Wind);
    hub.emit(&Stab(cub, WOLF));
    hub.unset::<Target>(HERO);
    hub.set(HERO, &Health(8));
    hub.set(cub, &Health(1));
    hub.tick_with_state(|_, block| block.write_all(b"map").unwrap());
    let expected = [
        "lost 1",
        "raw map",
        "1 enters: Health(1)",
        "hero has Health(8)",
        "hero loses Target",
        "Stab(1, wolf)",
        "Wind",
        "wolf ends",
    ];
    assert_eq!(got(&mut hub, session), expected);
}

#[test]
fn state_carries_the_tick_of_its_frame_and_an_event_its_own() {
    let mut hub = Game::new(Config::default().first_tick(70));
    let session = viewer(&mut hub, Interest::world());
    hub.stall(session);
    hub.set(WOLF, &Health(9));
    hub.emit(&Hit(WOLF));
    hub.tick();
    hub.resume(session);
    hub.tick();
    let received = hub.received(session);
    assert!(
        matches!(
            received[..],
            [Incoming::Entered { tick: 72, .. }, Incoming::Event { tick: 71, .. }]
        ),
        "{received:?}"
    );
}

#[test]
fn an_exit_waits_behind_older_events() {
    let mut hub = Game::new(small_frames());
    hub.set(WOLF, &body(0.0));
    let session = viewer(&mut hub, around(0.0));
    (0..100).for_each(|number| hub.emit(&News(number)));
    hub.emit(&Hit(WOLF));
    hub.despawn(WOLF);

    let frames: Vec<_> = (0..6).map(|_| tick(&mut hub, session)).collect();
    assert!(!frames[2].is_empty(), "the events take several frames");
    assert_eq!(frames.concat()[99..], ["News(99)", "Hit(wolf)", "wolf ends"]);
}

#[test]
fn an_entity_whose_exit_waits_is_still_held_and_enters_again_only_after_it() {
    let mut hub = Game::new(small_frames());
    hub.set(WOLF, &body(0.0));
    let session = viewer(&mut hub, around(0.0));
    (0..100).for_each(|number| hub.emit(&News(number)));
    hub.set(WOLF, &body(500.0));
    hub.tick();
    assert!(hub.holds(session, WOLF));

    hub.set(WOLF, &body(7.0));
    let mut lines = (0..6).flat_map(|_| tick(&mut hub, session)).collect::<Vec<_>>();
    lines.retain(|line| line.starts_with("wolf"));
    assert_eq!(lines, ["wolf leaves", "wolf enters: Body(7)"]);
}

#[test]
fn newer_events_do_not_hold_an_exit_back() {
    let mut hub = Game::new(small_frames());
    hub.set(WOLF, &body(0.0));
    let session = viewer(&mut hub, around(0.0));
    hub.stall(session);
    hub.despawn(WOLF);
    hub.tick();
    hub.resume(session);
    (0..100).for_each(|number| hub.emit(&News(number)));
    assert_eq!(tick(&mut hub, session).last().unwrap(), "wolf ends");
}

#[test]
fn a_skipped_session_loses_the_steps_between_but_not_the_truth() {
    let mut hub = game();
    hub.set(WOLF, &Health(0));
    hub.set(HERO, &Health(9));
    let session = viewer(&mut hub, Interest::world());
    hub.stall(session);
    hub.despawn(HERO);
    // Far longer than the log of events, and the last change is old by the end.
    for step in 1..100 {
        hub.set(WOLF, &Health(step.min(50)));
        hub.set(EntityId::new(step.into()), &Health(1));
        hub.despawn(EntityId::new(u64::from(step) - 1));
        hub.tick();
    }
    hub.resume(session);
    let expected = ["99 enters: Health(1)", "wolf has Health(50)", "hero ends"];
    assert_eq!(tick(&mut hub, session), expected);
    assert_eq!(hub.tick().traffic.frames, 0);
}

#[test]
fn an_event_may_name_an_entity_that_came_and_went_during_a_skip() {
    let mut hub = game();
    let session = viewer(&mut hub, Interest::world());
    hub.stall(session);
    hub.set(WOLF, &Health(9));
    hub.emit(&Hit(WOLF));
    hub.tick();
    hub.despawn(WOLF);
    hub.resume(session);
    assert_eq!(tick(&mut hub, session), ["Hit(wolf)"]);
}

#[test]
fn a_full_raw_block_leaves_room_for_typed_state_and_an_event() {
    let mut hub = Game::new(small_frames());
    let session = viewer(&mut hub, Interest::world());
    hub.set(WOLF, &body(0.0));
    hub.emit(&Hit(WOLF));
    let mut raw = String::new();
    let report = hub.tick_with_state(|_, block| {
        raw = "x".repeat(block.remaining());
        block.write_all(raw.as_bytes()).unwrap();
    });
    assert!(!raw.is_empty() && report.traffic.bytes <= 200);
    assert_eq!(
        got(&mut hub, session),
        [&format!("raw {raw}"), "wolf enters: Body(0)", "Hit(wolf)"]
    );
}

#[test]
fn a_kicked_session_gets_that_ticks_state_first() {
    let mut hub = game();
    hub.set(WOLF, &Health(9));
    let session = viewer(&mut hub, Interest::world());
    hub.set(HERO, &Health(1));
    hub.emit(&Stab(HERO, WOLF));
    hub.despawn(WOLF);
    hub.kick(session, CloseCode::NORMAL, "the match is over");
    assert_eq!(
        tick(&mut hub, session),
        ["hero enters: Health(1)", "Stab(hero, wolf)", "wolf ends"]
    );
    assert_eq!(hub.closed(session).unwrap().code, CloseCode::NORMAL);
}
