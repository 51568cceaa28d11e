use crate::game::*;

#[test]
fn snapshots_stand_outside_the_order_and_do_not_wait_for_it() {
    let mut hub = Game::new(small_frames());
    let session = hub.join();
    hub.emit(&Wind { n: 99 });
    (0..40).for_each(|n| hub.emit(&News { n }));
    hub.tick();
    assert!(heard(&mut hub, session).into_iter().eq((0..26).chain([99])));
}

#[test]
fn cuts_under_the_budget_rotate_so_that_each_snapshot_gets_its_turn() {
    // Three of the seven fit.
    let mut hub = Game::new(small_frames());
    let session = hub.join();
    let mut turns = [0; 7];
    for _ in 0..7 {
        (0..7).for_each(|n| hub.emit(&Wind { n }));
        let traffic = hub.tick().traffic;
        assert_eq!((traffic.snapshots_delivered, traffic.snapshots_cut), (3, 4));
        for n in heard(&mut hub, session) {
            turns[n as usize] += 1;
        }
    }
    assert_eq!(turns, [3; 7]);
}

#[test]
fn missed_snapshots_are_never_replayed_or_reported_as_lost() {
    let mut hub = game();
    let session = hub.join();
    hub.stall(session);
    for n in 0..20 {
        hub.emit(&Wind { n });
        hub.tick();
    }
    hub.resume(session);
    hub.emit(&Wind { n: 20 });
    hub.tick();
    assert_eq!(got(&mut hub, session), [Got::Event(20, 20)]);
    let traffic = hub.session_stats(session).unwrap().traffic;
    assert_eq!((traffic.snapshots_cut, traffic.routed, traffic.lost), (20, 0, 0));
}
