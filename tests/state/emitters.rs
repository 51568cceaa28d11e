//! Writes from workers.

use crate::game::*;

#[test]
fn the_last_write_wins_in_the_order_of_worker_and_then_call() {
    let mut hub = game();
    let session = viewer(&mut hub, Interest::world());
    let (first, second) = (hub.emitter(1), hub.emitter(2));
    second.set(WOLF, &Health(1));
    second.set(WOLF, &Health(2));
    first.set(WOLF, &Health(3));
    hub.set(WOLF, &Health(4));
    assert_eq!(tick(&mut hub, session), ["wolf enters: Health(2)"]);

    first.set(WOLF, &body(0.0));
    second.unset::<Health>(WOLF);
    first.set(WOLF, &Health(5));
    assert_eq!(tick(&mut hub, session), ["wolf has Body(0)", "wolf loses Health"]);
}

#[test]
fn the_hub_and_worker_zero_are_in_one_order() {
    let mut hub = game();
    let session = viewer(&mut hub, Interest::world());
    let own = hub.emitter(0);
    own.set(WOLF, &Health(1));
    hub.set(WOLF, &Health(2));
    hub.set(HERO, &Health(3));
    own.set(HERO, &Health(4));
    assert_eq!(tick(&mut hub, session), ["hero enters: Health(4)", "wolf enters: Health(2)"]);
}

#[test]
fn places_and_positions_are_in_the_same_order() {
    let mut hub = game();
    let session = viewer(&mut hub, around(0.0));
    let (first, second) = (hub.emitter(1), hub.emitter(2));
    first.set(WOLF, &body(500.0));
    first.place(WOLF, [0.0, 0.0]);
    first.place(HERO, [0.0, 0.0]);
    first.set(HERO, &body(500.0));
    assert_eq!(tick(&mut hub, session), ["wolf enters: Body(500)"]);

    second.place_in(WOLF, SpaceId::new(3), [0.0, 0.0]);
    first.set(WOLF, &body(1.0));
    assert_eq!(tick(&mut hub, session), ["wolf leaves"]);
}

#[test]
fn a_worker_does_not_bring_back_what_was_despawned_in_that_tick() {
    let mut hub = game();
    hub.set(WOLF, &body(0.0));
    let session = viewer(&mut hub, Interest::world());
    let worker = hub.emitter(1);
    worker.set(WOLF, &Health(1));
    hub.despawn(WOLF);
    worker.set(WOLF, &body(1.0));
    worker.place(WOLF, [2.0, 0.0]);
    assert_eq!(tick(&mut hub, session), ["wolf ends"]);
    assert_eq!((hub.net_id(WOLF), hub.stats().entities), (None, 0));

    worker.set(WOLF, &Health(2));
    assert_eq!(tick(&mut hub, session), ["wolf enters: Health(2)"]);
}

#[test]
fn a_workers_write_goes_to_the_successor() {
    let mut hub = game();
    hub.set(WOLF, &body(0.0));
    let session = viewer(&mut hub, Interest::world());
    hub.emitter(1).set(WOLF, &Health(1));
    hub.despawn(WOLF);
    hub.spawn(WOLF);
    assert_eq!(tick(&mut hub, session), ["wolf ends", "wolf enters: Health(1)"]);
}

#[test]
fn a_workers_bad_writes_are_counted() {
    let mut hub = game();
    hub.set(WOLF, &body(0.0));
    let session = viewer(&mut hub, around(0.0));
    let worker = hub.emitter(1);
    worker.set(WOLF, &body(f32::INFINITY));
    worker.place(WOLF, [f32::NAN, 0.0]);
    assert_eq!(tick(&mut hub, session), NOTHING);
    assert_eq!(drops(&hub), [("Body", DropCause::BadPoint, 1)]);
    assert_eq!(hub.stats().ignored_calls, 1);
}

#[test]
fn max_emit_bytes_bounds_a_worker_but_not_the_hub() {
    let mut hub = Game::new(Config::default().max_emit_bytes(1024));
    let session = viewer(&mut hub, Interest::world());
    (0..1000).for_each(|id| hub.set(EntityId::new(id), &Health(1)));
    assert_eq!(tick(&mut hub, session).len(), 1000);

    let worker = hub.emitter(1);
    (0..1000).for_each(|id| worker.set(EntityId::new(id), &Health(2)));
    let changes = tick(&mut hub, session).len() as u64;
    assert!((1..=1024 / 16).contains(&changes), "{changes}");
    assert_eq!(drops(&hub), [("Health", DropCause::BufferFull, 1000 - changes)]);
}

#[test]
fn workers_write_from_their_own_threads() {
    let mut hub = game();
    let session = viewer(&mut hub, Interest::world());
    std::thread::scope(|scope| {
        for worker in 1..=4 {
            let emitter = hub.emitter(worker as usize);
            scope.spawn(move || emitter.set(WOLF, &Health(worker)));
        }
    });
    assert_eq!(tick(&mut hub, session), ["wolf enters: Health(4)"]);
}
