//! `set`, `unset` and `despawn`.

use crate::game::*;

#[test]
fn set_registers_the_entity_and_then_replaces_one_state() {
    let mut hub = game();
    let session = viewer(&mut hub, Interest::world());
    hub.set(WOLF, &Health(9));
    assert!(hub.net_id(WOLF).is_some());
    assert_eq!(tick(&mut hub, session), ["wolf enters: Health(9)"]);

    hub.set(WOLF, &body(1.0));
    assert_eq!(tick(&mut hub, session), ["wolf has Body(1)"]);
    hub.set(WOLF, &Health(8));
    hub.set(WOLF, &Health(7));
    assert_eq!(tick(&mut hub, session), ["wolf has Health(7)"]);
}

#[test]
fn equal_bytes_send_no_frame() {
    let mut hub = game();
    hub.set(WOLF, &Health(9));
    hub.set(WOLF, &Blip([0.0, 0.0]));
    viewer(&mut hub, around(0.0));

    hub.set(WOLF, &Health(1));
    hub.unset::<Health>(WOLF);
    hub.set(WOLF, &Health(9));
    hub.set(WOLF, &Blip([3.0, 0.0]));
    let report = hub.tick();
    assert_eq!((report.emitted, report.traffic.frames, report.traffic.bytes), (3, 0, 0));
}

#[test]
fn the_exact_position_counts_though_the_bytes_are_equal() {
    let mut hub = game();
    let session = viewer(&mut hub, around(0.0));
    hub.set(WOLF, &Blip([51.0, 0.0]));
    assert_eq!(tick(&mut hub, session), NOTHING);
    hub.set(WOLF, &Blip([49.0, 0.0]));
    assert_eq!(tick(&mut hub, session), ["wolf enters: Blip(50)"]);
    hub.set(WOLF, &Blip([51.0, 0.0]));
    assert_eq!(tick(&mut hub, session), ["wolf leaves"]);
}

#[test]
fn a_position_keeps_the_entity_in_its_space() {
    let mut hub = game();
    let cave = SpaceId::new(3);
    let outside = viewer(&mut hub, around(0.0));
    let inside = viewer(&mut hub, Interest::around_in(cave, [0.0, 0.0], 50.0));
    hub.place_in(WOLF, cave, [900.0, 0.0]);
    hub.set(WOLF, &body(1.0));
    assert_eq!(tick(&mut hub, inside), ["wolf enters: Body(1)"]);
    assert_eq!(got(&mut hub, outside), NOTHING);

    hub.place_in(WOLF, SpaceId::DEFAULT, [1.0, 0.0]);
    assert_eq!(tick(&mut hub, inside), ["wolf leaves"]);
    assert_eq!(got(&mut hub, outside), ["wolf enters: Body(1)"]);
}

#[test]
fn a_value_that_does_not_fit_is_counted_and_the_old_one_stays() {
    let mut hub = game();
    hub.set(WOLF, &Health(9));
    hub.set(WOLF, &Blip([0.0, 0.0]));
    let session = viewer(&mut hub, around(0.0));

    hub.set(WOLF, &Health(256));
    hub.set(WOLF, &Blip([5000.0, 0.0]));
    hub.set(WOLF, &body(f32::NAN));
    let report = hub.tick();
    assert_eq!((report.emitted, report.dropped), (3, 3));
    assert_eq!(got(&mut hub, session), NOTHING);
    let mut drops = drops(&hub);
    drops.sort_by_key(|drops| drops.0);
    assert!(matches!(
        drops[..],
        [
            ("Blip", DropCause::Unfit { field: "0", .. }, 1),
            ("Body", DropCause::BadPoint, 1),
            ("Health", DropCause::Unfit { field: "0", .. }, 1),
        ]
    ));

    let newcomer = hub.join();
    hub.set_interest(newcomer, around(0.0));
    assert_eq!(tick(&mut hub, newcomer), ["wolf enters: Blip(0) Health(9)", "complete"]);
}

#[test]
fn a_value_that_does_not_fit_leaves_an_earlier_one_of_its_tick() {
    let mut hub = game();
    let session = viewer(&mut hub, Interest::world());
    hub.set(WOLF, &Health(255));
    hub.set(WOLF, &Health(256));
    assert_eq!(tick(&mut hub, session), ["wolf enters: Health(255)"]);
}

#[test]
fn unset_removes_a_state_and_the_last_one_takes_the_entity_with_it() {
    let mut hub = game();
    hub.set(WOLF, &body(0.0));
    hub.set(WOLF, &Health(9));
    let session = viewer(&mut hub, around(0.0));

    hub.unset::<Body>(WOLF);
    assert_eq!(tick(&mut hub, session), ["wolf loses Body"]);
    hub.unset::<Health>(WOLF);
    assert_eq!(tick(&mut hub, session), ["wolf leaves"]);

    // It has kept its position.
    hub.set(WOLF, &Health(9));
    assert_eq!(tick(&mut hub, session), ["wolf enters: Health(9)"]);
}

#[test]
fn unsetting_what_is_not_there_does_nothing() {
    let mut hub = game();
    hub.set(WOLF, &Health(9));
    let session = viewer(&mut hub, Interest::world());
    hub.unset::<Health>(HERO);
    hub.unset::<Body>(WOLF);
    hub.set(WOLF, &Target(WOLF));
    hub.unset::<Target>(WOLF);
    assert_eq!(tick(&mut hub, session), NOTHING);
    assert_eq!(hub.net_id(HERO), None);
}

#[test]
fn a_despawned_entity_sends_no_final_change() {
    let mut hub = game();
    hub.set(WOLF, &Health(9));
    let session = viewer(&mut hub, Interest::world());
    hub.set(WOLF, &Health(0));
    hub.despawn(WOLF);
    assert_eq!(tick(&mut hub, session), ["wolf ends"]);
}

#[test]
fn a_state_of_no_entity_is_ignored_and_counted() {
    let mut hub = game();
    let session = viewer(&mut hub, Interest::world());
    hub.set(EntityId::NONE, &Health(9));
    hub.emitter(1).set(EntityId::NONE, &Health(9));
    assert_eq!(tick(&mut hub, session), NOTHING);
    assert_eq!(hub.stats().ignored_calls, 2);
}

#[test]
fn an_entity_in_a_state_is_resolved_at_the_end_of_the_tick_that_set_it() {
    let mut hub = game();
    let session = viewer(&mut hub, Interest::world());
    hub.set(WOLF, &Target(HERO));
    assert_eq!(tick(&mut hub, session), ["wolf enters: Target(nobody)"]);
    hub.spawn(HERO);
    assert_eq!(tick(&mut hub, session), NOTHING);

    // Registered after the `set`, and never held.
    let ghost = EntityId::new(5);
    hub.set(WOLF, &Target(ghost));
    hub.spawn(ghost);
    assert_eq!(tick(&mut hub, session), ["wolf has Target(5)"]);
    assert!(!hub.holds(session, ghost));
}

#[test]
fn an_entity_in_a_state_may_have_ended_and_its_successor_is_a_change() {
    let mut hub = game();
    hub.spawn(HERO);
    hub.set(WOLF, &Target(HERO));
    let session = viewer(&mut hub, Interest::world());
    hub.despawn(HERO);
    assert_eq!(tick(&mut hub, session), NOTHING);

    let newcomer = hub.join();
    hub.set_interest(newcomer, Interest::world());
    assert_eq!(tick(&mut hub, newcomer), ["wolf enters: Target(hero)", "complete"]);

    hub.spawn(HERO);
    hub.set(WOLF, &Target(HERO));
    assert_eq!(tick(&mut hub, session), ["wolf has Target(hero)"]);
}

#[test]
fn sets_entries_changes_and_exits_are_counted() {
    let mut hub = game();
    let [session, _] = [(); 2].map(|()| viewer(&mut hub, Interest::world()));
    for health in [9, 9, 8, 7] {
        hub.set(WOLF, &Health(health));
        hub.tick();
    }
    hub.despawn(WOLF);
    hub.tick();

    let (all, one) = (hub.stats().traffic, hub.session_stats(session).unwrap().traffic);
    assert_eq!((all.entries, all.changes, all.exits, all.held_back), (2, 4, 2, 0));
    assert_eq!((one.entries, one.changes, one.exits, one.routed), (1, 2, 1, 0));
    // Each record is a net id, a head and a byte.
    let health = hub.event_stats().iter().find(|stats| stats.name == "Health").unwrap();
    assert_eq!((health.emitted, health.delivered, health.bytes), (4, 6, 18));
}
