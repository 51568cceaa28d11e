//! Faults that other libraries have shipped.

use crate::game::*;

#[test]
fn the_viewer_and_the_entity_both_move_in_one_tick() {
    let mut hub = game();
    hub.set(WOLF, &body(10.0));
    let session = viewer(&mut hub, around(0.0));
    let mut step = |viewer: f32, wolf: f32| {
        hub.set_interest(session, around(viewer));
        hub.set(WOLF, &body(wolf));
        tick(&mut hub, session)
    };
    // Together, though each is far from where the other was.
    assert_eq!(step(1000.0, 1010.0), ["wolf has Body(1010)"]);
    // Apart, though each is near where the other was.
    assert_eq!(step(1040.0, 970.0), ["wolf leaves"]);
    // They swap places.
    assert_eq!(step(970.0, 1040.0), NOTHING);
    // They meet where neither was.
    assert_eq!(step(-500.0, -500.0), ["wolf enters: Body(-500)"]);
}

#[test]
fn an_entity_leaves_and_comes_back_between_two_frames() {
    for is_changed_meanwhile in [false, true] {
        let mut hub = game();
        hub.set(WOLF, &body(10.0));
        hub.set(WOLF, &Health(9));
        hub.set(WOLF, &Target(WOLF));
        let session = hub.join();
        hub.set_interest(session, around(0.0));
        let mut replica = Replica::new();
        hub.tick();

        hub.stall(session);
        hub.place(WOLF, [500.0, 0.0]);
        hub.tick();
        if is_changed_meanwhile {
            hub.set(WOLF, &Health(3));
            hub.unset::<Target>(WOLF);
        }
        hub.tick();
        hub.place(WOLF, [10.0, 0.0]);
        hub.tick();
        hub.resume(session);
        hub.tick();

        for incoming in hub.received(session) {
            replica.apply(&incoming);
        }
        let (health, target) =
            if is_changed_meanwhile { (3, None) } else { (9, Some(&Target(WOLF))) };
        assert_eq!(replica.get(WOLF), Some(&body(10.0)));
        assert_eq!((replica.get(WOLF), replica.get(WOLF)), (Some(&Health(health)), target));
        assert!(hub.holds(session, WOLF));
    }
}

#[test]
fn a_despawn_does_not_go_to_a_client_that_never_held_the_entity() {
    let mut hub = game();
    let [far, stalled, near] = [500.0, 0.0, 0.0].map(|x| viewer(&mut hub, around(x)));
    hub.stall(stalled);
    hub.set(WOLF, &body(0.0));
    assert_eq!(tick(&mut hub, near), ["wolf enters: Body(0)"]);

    // The hero lives for less than a tick.
    hub.set(HERO, &body(0.0));
    hub.despawn(HERO);
    hub.despawn(WOLF);
    assert_eq!(tick(&mut hub, near), ["wolf ends"]);
    hub.resume(stalled);
    assert_eq!(tick(&mut hub, stalled), NOTHING);
    assert_eq!(got(&mut hub, far), NOTHING);
}

#[test]
fn an_entity_shown_to_two_groups_stays_with_their_shared_member_when_one_is_taken_away() {
    let mut hub = game();
    let [both, first_only] = [(); 2].map(|()| viewer(&mut hub, Interest::blind()));
    hub.join_group(both, Party(1));
    hub.join_group(both, Party(2));
    hub.join_group(first_only, Party(1));
    hub.set(WOLF, &Health(9));
    hub.show(WOLF, Party(1));
    hub.show(WOLF, Party(2));
    assert_eq!(tick(&mut hub, both), ["wolf enters: Health(9)"]);
    assert_eq!(got(&mut hub, first_only), ["wolf enters: Health(9)"]);

    hub.unshow(WOLF, Party(1));
    hub.set(WOLF, &Health(8));
    assert_eq!(tick(&mut hub, both), ["wolf has Health(8)"]);
    assert_eq!(got(&mut hub, first_only), ["wolf leaves"]);

    hub.unshow(WOLF, Party(2));
    assert_eq!(tick(&mut hub, both), ["wolf leaves"]);
}

#[test]
fn a_state_becomes_visible_without_changing() {
    let mut hub = game();
    hub.set(WOLF, &body(0.0));
    hub.set(WOLF, &Purse(30));
    hub.set(WOLF, &Mana(5, Party(1)));
    let session = viewer(&mut hub, around(0.0));
    assert_eq!(tick(&mut hub, session), NOTHING);

    hub.set_owner(WOLF, session);
    assert_eq!(tick(&mut hub, session), ["wolf has Purse(30)"]);
    hub.join_group(session, Party(1));
    assert_eq!(tick(&mut hub, session), ["wolf has Mana(5)"]);
}

#[test]
fn a_late_joiner_gets_what_never_changes() {
    let mut hub = game();
    hub.set(WOLF, &body(0.0));
    hub.set(WOLF, &Health(9));
    for _ in 0..100 {
        hub.tick();
    }
    let session = hub.join();
    hub.set_interest(session, around(0.0));
    assert_eq!(tick(&mut hub, session), ["wolf enters: Body(0) Health(9)", "complete"]);
}

#[test]
fn an_id_is_despawned_and_used_again_in_one_tick() {
    let mut hub = game();
    hub.set(WOLF, &body(0.0));
    hub.set(WOLF, &Health(9));
    let session = viewer(&mut hub, around(0.0));
    let first_life = hub.net_id(WOLF).unwrap();

    hub.emit(&Hit(WOLF));
    hub.despawn(WOLF);
    // The same bytes as its forerunner's, and no `Health`.
    hub.set(WOLF, &body(0.0));
    assert_eq!(tick(&mut hub, session), ["Hit(wolf)", "wolf ends", "wolf enters: Body(0)"]);
    assert_ne!(hub.net_id(WOLF).unwrap(), first_life);
    assert!(hub.holds(session, WOLF));

    hub.set(WOLF, &body(1.0));
    assert_eq!(tick(&mut hub, session), ["wolf has Body(1)"]);
}

#[test]
fn a_session_in_the_slot_of_one_that_left_holds_nothing_of_it() {
    let mut hub = game();
    hub.set(WOLF, &body(0.0));
    hub.set(WOLF, &Purse(30));
    hub.set(HERO, &Health(9));
    let first = viewer(&mut hub, around(0.0));
    hub.set_owner(WOLF, first);
    hub.show(HERO, first);
    assert_eq!(tick(&mut hub, first), ["hero enters: Health(9)", "wolf has Purse(30)"]);

    hub.leave(first);
    while hub.next_input().is_some() {}
    let second = hub.join();
    assert!(!hub.holds(first, WOLF) && !hub.holds(second, WOLF));
    hub.set_interest(second, around(0.0));
    assert_eq!(tick(&mut hub, second), ["wolf enters: Body(0)", "complete"]);
}
