use crate::game::*;

#[test]
fn each_interest_hears_its_share_of_the_routes() {
    let unplaced = EntityId::new(9);
    for (interest, expected) in [
        (Interest::none(), &[1, 2][..]),
        (Interest::blind(), &[1, 2, 3, 4]),
        (Interest::around(ORIGIN, 10.0), &[1, 2, 3, 4, 5, 6]),
        (Interest::follow(HERO, 10.0), &[1, 2, 3, 4, 5, 6]),
        (Interest::follow(unplaced, 1e9), &[1, 2, 3, 4]),
        (Interest::world(), &[1, 2, 3, 4, 5, 6, 7, 8]),
    ] {
        let mut hub = game();
        let session = join(&mut hub, interest);
        hub.place(HERO, ORIGIN);
        hub.spawn(unplaced);
        hub.set_owner(HERO, session);
        hub.join_group(session, Party(1));

        hub.emit(&News { n: 1 });
        hub.emit_to(session, &Whisper { n: 2 });
        hub.emit(&trade(3, HERO, NOBODY));
        hub.emit(&Chat { n: 4, party: Party(1) });
        hub.emit(&Step { n: 5, at: [1.0, 1.0] });
        hub.emit(&hit(6, HERO, NOBODY));
        hub.emit(&Step { n: 7, at: [1e6, 0.0] });
        hub.emit(&hit(8, unplaced, NOBODY));
        hub.tick();

        assert_eq!(heard(&mut hub, session), expected, "{interest:?}");
        assert_eq!(hub.sees(session, HERO), expected.contains(&6));
        assert_eq!(hub.sees(session, unplaced), expected.contains(&8));
    }
}

#[test]
fn a_session_starts_with_no_interest() {
    let mut hub = game();
    let session = hub.join();
    hub.set_owner(HERO, session);
    hub.emit(&trade(1, HERO, HERO));
    hub.emit(&Step { n: 2, at: ORIGIN });
    hub.tick();
    assert_eq!(heard(&mut hub, session), NOTHING);
}

#[test]
fn the_edge_of_a_view_is_within_it() {
    let mut hub = game();
    let session = join(&mut hub, Interest::around(ORIGIN, 5.0));
    let pinpoint = join(&mut hub, Interest::around([3.0, 4.0], 0.0));
    hub.emit(&Step { n: 1, at: [3.0, 4.0] });
    hub.emit(&Step { n: 2, at: [-5.0, 0.0] });
    hub.emit(&Step { n: 3, at: [5f32.next_up(), 0.0] });
    hub.emit(&Step { n: 4, at: [4.0, 4.0] });
    hub.tick();
    assert_eq!(heard(&mut hub, session), [1, 2]);
    assert_eq!(heard(&mut hub, pinpoint), [1]);
}

#[test]
fn an_event_is_heard_across_zero() {
    for radius in [0.61, 1.0, 50.0] {
        let mut hub = game();
        let right = join(&mut hub, Interest::around([0.3, 0.0], radius));
        let left = join(&mut hub, Interest::around([-0.3, 0.0], radius));
        hub.emit(&Step { n: 1, at: [-0.3, 0.0] });
        hub.emit(&Step { n: 2, at: [0.3, 0.0] });
        hub.tick();
        assert_eq!(heard(&mut hub, right), [1, 2]);
        assert_eq!(heard(&mut hub, left), [1, 2]);
    }
}

#[test]
fn the_world_has_no_bounds() {
    let mut hub = game();
    let corner = [f32::MAX, f32::MIN];
    let hermit = join(&mut hub, Interest::around(corner, 1.0));
    let giant = join(&mut hub, Interest::around(ORIGIN, 1e18));
    hub.emit(&Step { n: 1, at: corner });
    hub.emit(&Step { n: 2, at: [-9e17, 0.0] });
    hub.tick();
    assert_eq!(heard(&mut hub, hermit), [1]);
    assert_eq!(heard(&mut hub, giant), [2]);
}

fn blast(n: u32, at: [f32; 3], reach: f32, space: u64) -> Blast {
    let space = SpaceId::new(space);
    Blast { n, at, reach, space }
}

#[test]
fn a_routes_radius_narrows_a_view_and_never_widens_it() {
    let mut hub = game();
    let session = join(&mut hub, Interest::around(ORIGIN, 10.0));
    let spectator = join(&mut hub, Interest::world());
    hub.place(WOLF, [6.0, 0.0]);
    hub.place(HERO, [5.0, 0.0]);
    hub.emit(&blast(1, [0.0, 0.0, 8.0], 8.0, 0));
    hub.emit(&blast(2, [0.0, 0.0, 8.0], 7.9, 0));
    hub.emit(&blast(3, [0.0, 0.0, 11.0], 500.0, 0));
    hub.emit(&Murmur { n: 4, who: HERO });
    hub.emit(&Murmur { n: 5, who: WOLF });
    hub.tick();
    assert_eq!(heard(&mut hub, session), [1, 4]);
    assert_eq!(heard(&mut hub, spectator), [1, 2, 3, 4, 5]);
}

#[test]
fn routes_read_the_exact_point_whatever_travels() {
    let mut hub = game();
    let session = join(&mut hub, Interest::around([10.0, 0.0], 1.0));
    hub.emit(&Spark { n: 1, at: [10.0, 0.0] });
    hub.emit(&Rumble { n: 2, at: [10.0, 0.0] });
    hub.tick();
    let quantized = Events::Spark(Spark { n: 1, at: ORIGIN });
    let ignored = Events::Rumble(Rumble { n: 2, at: ORIGIN });
    assert_eq!(events(&mut hub, session), [quantized, ignored]);
}

#[test]
fn spaces_never_hear_each_other() {
    let mut hub = game();
    let dungeon = SpaceId::new(7);
    let outside = join(&mut hub, Interest::around(ORIGIN, f32::MAX));
    let inside = join(&mut hub, Interest::around_in(dungeon, ORIGIN, 10.0));
    let follower = join(&mut hub, Interest::follow(HERO, 10.0));
    hub.place_in(HERO, dungeon, [50.0, 0.0]);
    hub.place(HERO, ORIGIN);
    hub.emit(&blast(1, [0.0; 3], 10.0, 0));
    hub.emit(&blast(2, [0.0; 3], 10.0, 7));
    hub.emit(&blast(3, [0.0; 3], 10.0, 8));
    hub.emit(&hit(4, HERO, HERO));
    hub.tick();
    assert_eq!(heard(&mut hub, outside), [1]);
    assert_eq!(heard(&mut hub, inside), [2, 4]);
    assert_eq!(heard(&mut hub, follower), [2, 4]);
}

#[test]
fn an_event_that_names_two_entities_is_heard_once() {
    let mut hub = game();
    let both = join(&mut hub, Interest::around(ORIGIN, 100.0));
    let one = join(&mut hub, Interest::around([60.0, 0.0], 20.0));
    for (entity, x) in [(HERO, -50.0), (WOLF, 50.0)] {
        hub.place(entity, [x, 0.0]);
        hub.set_owner(entity, both);
    }
    hub.emit(&hit(1, HERO, WOLF));
    hub.emit(&trade(2, HERO, WOLF));
    hub.tick();
    assert_eq!(heard(&mut hub, both), [1, 2]);
    assert_eq!(heard(&mut hub, one), [1]);
}

#[test]
fn except_leaves_out_only_the_owner() {
    let mut hub = game();
    let [owner, other] = [(); 2].map(|()| join(&mut hub, Interest::world()));
    hub.set_owner(HERO, owner);
    hub.spawn(WOLF);
    hub.emit(&Swing { n: 1, who: HERO });
    hub.emit(&Swing { n: 2, who: WOLF });
    hub.tick();
    assert_eq!(heard(&mut hub, owner), [2]);
    assert_eq!(heard(&mut hub, other), [1, 2]);
}

#[test]
fn party_seven_is_not_team_seven() {
    let mut hub = game();
    let [member, teammate] = [(); 2].map(|()| join(&mut hub, Interest::blind()));
    hub.join_group(member, Party(7));
    hub.join_group(member, Party(7));
    hub.join_group(teammate, Team(7));
    hub.emit(&Chat { n: 1, party: Party(7) });
    hub.emit(&Chat { n: 2, party: Party(8) });
    hub.tick();
    assert_eq!(heard(&mut hub, member), [1]);
    assert_eq!(heard(&mut hub, teammate), NOTHING);
}

#[test]
fn leaving_a_group_takes_effect_after_the_tick() {
    let mut hub = game();
    let [leaver, waverer] = [(); 2].map(|()| join(&mut hub, Interest::blind()));
    for session in [leaver, waverer] {
        hub.join_group(session, Party(1));
        hub.leave_group(session, Party(1));
    }
    hub.join_group(waverer, Party(1));
    for n in [1, 2] {
        hub.emit(&Chat { n, party: Party(1) });
        hub.tick();
    }
    assert_eq!(heard(&mut hub, leaver), [1]);
    assert_eq!(heard(&mut hub, waverer), [1, 2]);
}

#[test]
fn recipients_are_decided_once_at_the_end_of_the_tick() {
    let mut hub = game();
    let (here, away) = (Interest::around(ORIGIN, 5.0), Interest::around([99.0, 0.0], 5.0));
    let (early, late) = (join(&mut hub, here), join(&mut hub, away));
    hub.set_owner(HERO, early);
    hub.stall(early);
    hub.stall(late);
    hub.emit(&Step { n: 1, at: ORIGIN });
    hub.emit(&trade(2, HERO, HERO));

    for (favoured, other) in [(late, early), (early, late)] {
        hub.set_interest(favoured, here);
        hub.set_interest(other, away);
        hub.set_owner(HERO, favoured);
        hub.tick();
    }
    hub.resume(early);
    hub.resume(late);
    hub.tick();
    assert_eq!(heard(&mut hub, late), [1, 2]);
    assert_eq!(heard(&mut hub, early), NOTHING);
}
