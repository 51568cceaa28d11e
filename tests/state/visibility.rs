//! `hide` and `show`, for states and for events.

use crate::game::*;

#[test]
fn a_hidden_entity_is_seen_by_no_interest() {
    for interest in [around(0.0), Interest::world()] {
        let mut hub = game();
        hub.set(WOLF, &body(0.0));
        let session = viewer(&mut hub, interest);

        hub.hide(WOLF);
        hub.set(WOLF, &body(1.0));
        assert!(!hub.sees(session, WOLF));
        assert_eq!(tick(&mut hub, session), ["wolf leaves"]);
        hub.set(WOLF, &body(2.0));
        hub.emit(&Hit(WOLF));
        hub.emit(&Cry(WOLF));
        assert_eq!(tick(&mut hub, session), NOTHING);

        hub.unhide(WOLF);
        hub.emit(&Cry(WOLF));
        assert!(hub.sees(session, WOLF));
        assert_eq!(tick(&mut hub, session), ["wolf enters: Body(2)", "Cry(wolf)"]);
    }
}

#[test]
fn its_owner_still_sees_what_it_would_have() {
    let mut hub = game();
    let owner = viewer(&mut hub, around(0.0));
    hub.set_owner(HERO, owner);
    hub.hide(HERO);
    hub.set(HERO, &body(0.0));
    hub.emit(&Hit(HERO));
    hub.emit(&Cry(HERO));
    assert_eq!(tick(&mut hub, owner), ["hero enters: Body(0)", "Hit(hero)", "Cry(hero)"]);
    assert!(hub.sees(owner, HERO));

    hub.set(HERO, &body(500.0));
    hub.emit(&Hit(HERO));
    assert_eq!(tick(&mut hub, owner), ["hero has Body(500)"]);
    assert!(!hub.sees(owner, HERO));
}

#[test]
fn a_group_sees_what_it_is_shown_wherever_it_is_and_hidden_or_not() {
    let mut hub = game();
    let [member, stranger] = [(); 2].map(|()| viewer(&mut hub, around(0.0)));
    hub.join_group(member, Party(1));
    hub.place_in(WOLF, SpaceId::new(3), [900.0, 0.0]);
    hub.set(WOLF, &Health(9));
    hub.set(WOLF, &Purse(30));
    hub.show(WOLF, Party(1));
    assert_eq!(tick(&mut hub, member), ["wolf enters: Health(9)"]);

    hub.hide(WOLF);
    hub.set(WOLF, &Health(8));
    hub.emit(&Hit(WOLF));
    assert_eq!(tick(&mut hub, member), ["wolf has Health(8)", "Hit(wolf)"]);
    assert!(hub.sees(member, WOLF) && !hub.sees(stranger, WOLF));

    hub.leave_group(member, Party(1));
    assert_eq!(tick(&mut hub, member), ["wolf leaves"]);
    assert_eq!(got(&mut hub, stranger), NOTHING);
}

#[test]
fn route_near_of_a_shown_entity_keeps_its_radius() {
    let mut hub = game();
    let [near, far] = [15.0, 30.0].map(|x| viewer(&mut hub, around(x)));
    hub.place(WOLF, [0.0, 0.0]);
    hub.hide(WOLF);
    hub.show(WOLF, Everyone);
    hub.emit(&Cry(WOLF));
    assert_eq!(tick(&mut hub, near), ["Cry(wolf)"]);
    assert_eq!(got(&mut hub, far), NOTHING);
}

#[test]
fn everyone_includes_newcomers_but_not_those_with_no_interest() {
    let mut hub = game();
    let score = EntityId::new(1);
    hub.set(score, &Health(3));
    hub.show(score, Everyone);
    hub.tick();

    let (newcomer, idle) = (hub.join(), hub.join());
    hub.set_interest(newcomer, Interest::blind());
    assert_eq!(tick(&mut hub, newcomer), ["1 enters: Health(3)", "complete"]);
    assert_eq!(got(&mut hub, idle), NOTHING);

    hub.unshow(score, Everyone);
    assert_eq!(tick(&mut hub, newcomer), ["1 leaves"]);
}

#[test]
fn a_session_is_a_group_of_one() {
    let mut hub = game();
    let [spotter, other] = [(); 2].map(|()| viewer(&mut hub, around(0.0)));
    hub.set(WOLF, &body(0.0));
    hub.hide(WOLF);
    hub.show(WOLF, spotter);
    // Showing is not counted, so one `unshow` undoes both.
    hub.show(WOLF, spotter);
    assert_eq!(tick(&mut hub, spotter), ["wolf enters: Body(0)"]);
    hub.unshow(WOLF, spotter);
    assert_eq!(tick(&mut hub, spotter), ["wolf leaves"]);
    assert_eq!(got(&mut hub, other), NOTHING);
}

#[test]
fn the_members_of_built_in_groups_are_fixed() {
    let mut hub = game();
    let [spotter, other] = [(); 2].map(|()| viewer(&mut hub, Interest::blind()));
    hub.join_group(other, spotter);
    hub.leave_group(other, Everyone);
    assert_eq!(hub.stats().ignored_calls, 2);

    hub.set(WOLF, &Health(9));
    hub.show(WOLF, spotter);
    hub.set(HERO, &Health(5));
    hub.show(HERO, Everyone);
    assert_eq!(tick(&mut hub, other), ["hero enters: Health(5)"]);
}

#[test]
fn an_entity_that_is_seen_shown_and_owned_is_told_once() {
    let mut hub = game();
    let session = viewer(&mut hub, around(0.0));
    hub.set(WOLF, &body(0.0));
    hub.set_owner(WOLF, session);
    hub.show(WOLF, session);
    hub.show(WOLF, Everyone);
    hub.emit(&Hit(WOLF));
    assert_eq!(tick(&mut hub, session), ["wolf enters: Body(0)", "Hit(wolf)"]);

    hub.clear_owner(WOLF);
    hub.unshow(WOLF, session);
    hub.unshow(WOLF, Everyone);
    hub.set(WOLF, &body(1.0));
    assert_eq!(tick(&mut hub, session), ["wolf has Body(1)"]);
}

#[test]
fn an_event_through_another_entity_carries_the_hidden_ones_id() {
    let mut hub = game();
    let session = viewer(&mut hub, around(0.0));
    hub.set(HERO, &body(0.0));
    hub.set(WOLF, &body(1.0));
    hub.hide(WOLF);
    hub.emit(&Stab(WOLF, HERO));
    assert_eq!(tick(&mut hub, session), ["hero enters: Body(0)", "Stab(wolf, hero)"]);
}

#[test]
fn a_successor_is_neither_hidden_nor_shown() {
    let mut hub = game();
    let [near, far] = [0.0, 500.0].map(|x| viewer(&mut hub, around(x)));
    hub.set(WOLF, &body(0.0));
    hub.hide(WOLF);
    hub.show(WOLF, far);
    assert_eq!(tick(&mut hub, far), ["wolf enters: Body(0)"]);

    hub.despawn(WOLF);
    hub.set(WOLF, &body(1.0));
    assert_eq!(tick(&mut hub, far), ["wolf ends"]);
    assert_eq!(got(&mut hub, near), ["wolf enters: Body(1)"]);
}
