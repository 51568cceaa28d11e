//! Viewpoints, the margin, `holds` and `ViewComplete`.

use crate::game::*;

#[test]
fn several_viewpoints_are_a_union_and_nothing_is_heard_twice() {
    let mut hub = game();
    let session = viewer(&mut hub, Interest::blind());
    let cave = SpaceId::new(3);
    let camera = Interest::around_in(cave, [0.0, 0.0], 5.0);
    hub.set_interests(session, [around(0.0), around(60.0), camera]);
    hub.place_in(EntityId::new(5), cave, [0.0, 0.0]);
    for (id, x) in (1..).zip([-40.0, 30.0, 100.0, 200.0, 1.0]) {
        hub.set(EntityId::new(id), &body(x));
    }
    hub.emit(&Hit(EntityId::new(2)));
    [30.0, 100.0, 200.0].iter().for_each(|&x| hub.emit(&Step([x, 0.0])));
    let expected = [
        "1 enters: Body(-40)",
        "2 enters: Body(30)",
        "3 enters: Body(100)",
        "5 enters: Body(1)",
        "Hit(2)",
        "Step(30)",
        "Step(100)",
    ];
    assert_eq!(tick(&mut hub, session), expected);

    // From one viewpoint to another is no exit.
    hub.set(EntityId::new(1), &body(90.0));
    assert_eq!(tick(&mut hub, session), ["1 has Body(90)"]);
    hub.set_interest(session, around(0.0));
    assert_eq!(tick(&mut hub, session), ["1 leaves", "3 leaves", "5 leaves"]);
}

#[test]
fn a_later_viewpoint_may_follow_an_entity() {
    let mut hub = game();
    hub.set(WOLF, &body(900.0));
    hub.place(HERO, [500.0, 0.0]);
    let session = viewer(&mut hub, Interest::blind());
    hub.set_interests(session, [around(0.0), Interest::follow(HERO, 50.0)]);
    assert_eq!(tick(&mut hub, session), NOTHING);
    hub.place(HERO, [880.0, 0.0]);
    assert_eq!(tick(&mut hub, session), ["wolf enters: Body(900)"]);
}

#[test]
fn a_session_has_up_to_sixteen_viewpoints() {
    let mut hub = game();
    hub.set(WOLF, &body(16_000.0));
    hub.set(HERO, &body(17_000.0));
    let session = viewer(&mut hub, Interest::blind());
    let row = |count: u8| (1..=count).map(|place| around(f32::from(place) * 1000.0));
    hub.set_interests(session, row(16));
    assert_eq!(tick(&mut hub, session), ["wolf enters: Body(16000)"]);

    hub.set_interests(session, row(17));
    hub.set_interests(session, [around(17_000.0), around(f32::NAN)]);
    assert_eq!(tick(&mut hub, session), NOTHING);
    assert_eq!(hub.stats().ignored_calls, 2);

    hub.set_interests(session, [around(0.0), Interest::world()]);
    assert_eq!(tick(&mut hub, session), ["hero enters: Body(17000)"]);
    hub.set_interests(session, []);
    assert_eq!(tick(&mut hub, session), ["hero leaves", "wolf leaves"]);
}

#[test]
fn the_margin_keeps_a_held_entity_but_admits_none() {
    let mut hub = game();
    let session = viewer(&mut hub, around(0.0).margin(10.0));
    let mut step = |x: f32| {
        hub.set(WOLF, &body(x));
        tick(&mut hub, session)
    };
    assert_eq!(step(51.0), NOTHING);
    assert_eq!(step(50.0), ["wolf enters: Body(50)"]);
    assert_eq!(step(60.0), ["wolf has Body(60)"]);
    assert_eq!(step(61.0), ["wolf leaves"]);
    assert_eq!(step(55.0), NOTHING);
}

#[test]
fn events_and_hiding_ignore_the_margin() {
    let mut hub = game();
    hub.set(WOLF, &body(0.0));
    let session = viewer(&mut hub, around(0.0).margin(10.0));
    hub.set(WOLF, &body(55.0));
    hub.emit(&Hit(WOLF));
    hub.emit(&Step([55.0, 0.0]));
    assert_eq!(tick(&mut hub, session), ["wolf has Body(55)"]);
    assert!(hub.holds(session, WOLF) && !hub.sees(session, WOLF));

    hub.hide(WOLF);
    assert_eq!(tick(&mut hub, session), ["wolf leaves"]);
}

#[test]
fn a_bad_margin_is_ignored_and_counted() {
    let mut hub = game();
    hub.set(WOLF, &body(0.0));
    let session = viewer(&mut hub, around(0.0));
    for margin in [-1.0, f32::NAN, f32::INFINITY] {
        hub.set_interest(session, around(500.0).margin(margin));
    }
    assert_eq!(tick(&mut hub, session), NOTHING);
    assert_eq!(hub.stats().ignored_calls, 3);
}

#[test]
fn holds_follows_what_the_link_was_handed_and_not_the_world() {
    let mut hub = game();
    let session = viewer(&mut hub, around(0.0));
    for (x, is_held) in [(0.0, true), (500.0, false)] {
        hub.stall(session);
        hub.set(WOLF, &body(x));
        assert_eq!(hub.holds(session, WOLF), !is_held);
        hub.tick();
        assert_eq!(hub.holds(session, WOLF), !is_held);
        hub.resume(session);
        hub.tick();
        assert_eq!(hub.holds(session, WOLF), is_held);
    }
    assert!(!hub.holds(session, HERO) && !hub.holds(session, EntityId::NONE));
}

#[test]
fn a_session_with_no_interest_holds_nothing_not_even_its_own() {
    let mut hub = game();
    let session = hub.join();
    hub.set_owner(HERO, session);
    hub.set(HERO, &Mine);
    assert_eq!(tick(&mut hub, session), NOTHING);

    for _ in 0..2 {
        hub.set_interest(session, Interest::blind());
        assert_eq!(tick(&mut hub, session), ["hero enters: Mine", "complete"]);
        hub.set_interest(session, Interest::none());
        assert_eq!(tick(&mut hub, session), ["hero leaves"]);
    }
}

#[test]
fn an_empty_view_is_complete_and_a_move_does_not_complete_it_again() {
    let mut hub = game();
    hub.set(WOLF, &body(500.0));
    let session = hub.join();
    hub.set_interest(session, around(0.0));
    assert_eq!(tick(&mut hub, session), ["complete"]);
    hub.set_interest(session, around(500.0));
    assert_eq!(tick(&mut hub, session), ["wolf enters: Body(500)"]);
}

#[test]
fn a_view_is_complete_only_in_a_frame_that_the_session_takes() {
    let mut hub = game();
    let session = hub.join();
    hub.stall(session);
    hub.set_interest(session, around(0.0));
    assert_eq!(tick(&mut hub, session), NOTHING);
    hub.set(WOLF, &body(0.0));
    hub.resume(session);
    assert_eq!(tick(&mut hub, session), ["wolf enters: Body(0)", "complete"]);
}
