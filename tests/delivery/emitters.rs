use std::cell::Cell;

use crate::game::*;

#[test]
fn the_hub_and_its_emitters_cross_threads() {
    fn shareable<T: Send + Sync + 'static>() {}
    shareable::<Hub<Events>>();
    shareable::<Hub<Events, NoCommands, Cell<u8>>>();
    shareable::<Emitter<Events>>();

    let mut hub = game();
    let session = hub.join();
    let shared: &Hub<Events> = &hub;
    std::thread::scope(|scope| drop(scope.spawn(|| shared.emit(&News { n: 1 }))));
    std::thread::scope(|scope| drop(scope.spawn(|| hub.tick())));
    assert_eq!(heard(&mut hub, session), [1]);
}

#[test]
fn order_is_tick_then_worker_then_call_whatever_the_route() {
    let mut hub = game();
    let session = join(&mut hub, Interest::around(ORIGIN, 5.0));
    let (last, middle) = (hub.emitter(usize::MAX), hub.emitter(2));
    hub.stall(session);

    last.emit(&Step { n: 6, at: ORIGIN });
    middle.emit_to(session, &Whisper { n: 3 });
    hub.emit(&News { n: 1 });
    middle.clone().emit(&Step { n: 4, at: ORIGIN });
    hub.emitter(2).emit(&Decree { n: 5 });
    hub.emitter(0).emit(&Step { n: 2, at: ORIGIN });
    hub.tick();
    hub.emit(&News { n: 7 });
    hub.resume(session);
    hub.tick();

    let expected = (1..=7).map(|n| Got::Event(u64::from(n == 7), n));
    assert_eq!(got(&mut hub, session), expected.collect::<Vec<_>>());
}

#[test]
fn a_worker_that_races_the_tick_loses_nothing_and_keeps_its_order() {
    const EVENTS: u32 = 5000;
    let mut hub = game();
    let session = hub.join();
    let emitter = hub.emitter(1);
    let worker = std::thread::spawn(move || (0..EVENTS).for_each(|n| emitter.emit(&News { n })));
    while !worker.is_finished() {
        hub.tick();
    }
    hub.tick();
    assert!(heard(&mut hub, session).into_iter().eq(0..EVENTS));
}

#[test]
fn emit_captures_the_event_as_it_is_then() {
    let mut hub = game();
    let session = join(&mut hub, Interest::around(ORIGIN, 5.0));
    let mut step = Step { n: 1, at: ORIGIN };
    hub.emit(&step);
    (step.n, step.at) = (2, [99.0, 0.0]);
    hub.emit(&step);
    hub.tick();
    assert_eq!(heard(&mut hub, session), [1]);
}
