//! Which of an entity's states go to whom.

use crate::game::*;

#[test]
fn each_route_reaches_its_own_among_those_who_know_the_entity() {
    let mut hub = game();
    let [owner, member, far_member, stranger] =
        [0.0, 0.0, 500.0, 0.0].map(|x| viewer(&mut hub, around(x)));
    hub.join_group(member, Party(1));
    hub.join_group(far_member, Party(1));
    hub.set_owner(HERO, owner);
    hub.set(HERO, &body(0.0));
    hub.set(HERO, &Purse(30));
    hub.set(HERO, &Mana(5, Party(1)));
    assert_eq!(tick(&mut hub, owner), ["hero enters: Body(0) Purse(30)"]);
    assert_eq!(got(&mut hub, member), ["hero enters: Body(0) Mana(5)"]);
    assert_eq!(got(&mut hub, stranger), ["hero enters: Body(0)"]);

    hub.set(HERO, &Purse(31));
    hub.set(HERO, &Mana(6, Party(1)));
    assert_eq!(tick(&mut hub, owner), ["hero has Purse(31)"]);
    assert_eq!(got(&mut hub, member), ["hero has Mana(6)"]);
    assert_eq!(got(&mut hub, stranger), NOTHING);
    assert_eq!(got(&mut hub, far_member), NOTHING);
}

#[test]
fn an_owner_holds_its_entity_unseen() {
    let mut hub = game();
    let owner = viewer(&mut hub, Interest::blind());
    hub.set_owner(HERO, owner);
    hub.set(HERO, &body(900.0));
    hub.set(HERO, &Mine);
    assert_eq!(tick(&mut hub, owner), ["hero enters: Body(900) Mine"]);
    assert!(hub.holds(owner, HERO) && !hub.sees(owner, HERO));

    hub.clear_owner(HERO);
    assert_eq!(tick(&mut hub, owner), ["hero leaves"]);
}

#[test]
fn an_entity_with_no_state_for_a_session_is_not_held() {
    let mut hub = game();
    let session = viewer(&mut hub, around(0.0));
    hub.place(HERO, [0.0, 0.0]);
    hub.set(HERO, &Purse(30));
    hub.set(HERO, &Mana(5, Party(1)));
    hub.emit(&Hit(HERO));
    assert_eq!(tick(&mut hub, session), ["Hit(hero)"]);
    assert!(hub.sees(session, HERO) && !hub.holds(session, HERO));

    hub.join_group(session, Party(1));
    assert_eq!(tick(&mut hub, session), ["hero enters: Mana(5)"]);
    hub.leave_group(session, Party(1));
    assert_eq!(tick(&mut hub, session), ["hero leaves"]);
}

#[test]
fn a_new_owner_takes_the_private_states_from_the_old() {
    let mut hub = game();
    let [old, new] = [(); 2].map(|()| viewer(&mut hub, around(0.0)));
    hub.set_owner(HERO, old);
    hub.set(HERO, &body(0.0));
    hub.set(HERO, &Purse(30));
    hub.tick();
    hub.received(old);
    hub.received(new);

    hub.set(HERO, &Purse(99));
    hub.set_owner(HERO, new);
    assert_eq!(tick(&mut hub, old), ["hero loses Purse"]);
    assert_eq!(got(&mut hub, new), ["hero has Purse(99)"]);
}

#[test]
fn the_group_counts_though_the_bytes_are_equal() {
    let mut hub = game();
    hub.set(HERO, &body(0.0));
    let [first, second] = [(); 2].map(|()| viewer(&mut hub, around(0.0)));
    hub.join_group(first, Party(1));
    hub.join_group(second, Party(2));
    hub.set(HERO, &Mana(5, Party(1)));
    assert_eq!(tick(&mut hub, first), ["hero has Mana(5)"]);

    hub.set(HERO, &Mana(5, Party(2)));
    assert_eq!(tick(&mut hub, first), ["hero loses Mana"]);
    assert_eq!(got(&mut hub, second), ["hero has Mana(5)"]);
}

#[test]
fn leaving_a_group_takes_its_state_away_in_that_tick() {
    let mut hub = game();
    hub.set(HERO, &body(0.0));
    let session = viewer(&mut hub, around(0.0));
    hub.join_group(session, Party(1));
    hub.set(HERO, &Mana(5, Party(1)));
    assert_eq!(tick(&mut hub, session), ["hero has Mana(5)"]);

    hub.leave_group(session, Party(1));
    hub.set(HERO, &Mana(6, Party(1)));
    assert_eq!(tick(&mut hub, session), ["hero loses Mana"]);
}

#[test]
fn a_skipped_session_gets_nothing_that_was_its_own_only_meanwhile() {
    let mut hub = game();
    hub.set(HERO, &body(0.0));
    let session = viewer(&mut hub, around(0.0));
    hub.stall(session);
    hub.set_owner(HERO, session);
    hub.set(HERO, &Purse(30));
    hub.tick();
    hub.clear_owner(HERO);
    hub.resume(session);
    assert_eq!(tick(&mut hub, session), NOTHING);
}
