//! More reliable events in one tick than a frame, or the tick, has room for.

use subs_runtime::DropCause;
use subs_runtime::prelude::*;
use subs_runtime::testing::TestHub;

/// A kilobyte on the wire.
#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_to_session]
#[net(reliable)]
struct Chunk {
    number: u32,
    #[field(max = 1000)]
    bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_near(at)]
#[net(reliable)]
struct Shout {
    at: [f32; 3],
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
struct Noise(u32);

#[derive(Clone, Debug, PartialEq, EventSet)]
enum Events {
    Chunk(Chunk),
    Shout(Shout),
    Noise(Noise),
}

fn chunk(number: u32) -> Chunk {
    Chunk { number, bytes: vec![7; 993] }
}

fn events(hub: &mut TestHub<Events>, session: SessionId) -> Vec<Events> {
    let event = |incoming| match incoming {
        Incoming::Event { event, .. } => event,
        other => panic!("{other:?}"),
    };
    hub.received(session).into_iter().map(event).collect()
}

fn departures(hub: &mut TestHub<Events>) -> Vec<(SessionId, CloseCode)> {
    let departure = |input| match input {
        Input::Left { session, code, .. } => Some((session, code)),
        _ => None,
    };
    std::iter::from_fn(|| hub.next_input()).filter_map(departure).collect()
}

#[test]
fn a_burst_keeps_its_place_among_other_events() {
    for stalled_ticks in [0, 3, 30] {
        let mut hub = TestHub::<Events>::new(Config::default());
        let player = hub.join();
        let mut expected = Vec::new();
        if stalled_ticks > 0 {
            hub.stall(player);
        }
        for number in 0..1000 {
            hub.emit_to(player, &chunk(number));
            expected.push(Events::Chunk(chunk(number)));
        }
        (0..=stalled_ticks).for_each(|_| _ = hub.tick());
        hub.resume(player);
        hub.emit(&Noise(1));
        expected.push(Events::Noise(Noise(1)));
        hub.tick();
        assert!(events(&mut hub, player) == expected, "stalled for {stalled_ticks} ticks");
        assert_eq!(hub.stats().traffic.delivered, 1001);
    }
}

#[test]
fn a_session_that_takes_no_bursts_is_closed_before_it_holds_much_of_the_limit() {
    let mut hub = TestHub::<Events>::new(Config::default().max_burst_bytes(16_000_000));
    let [stalled, healthy] = [hub.join(), hub.join()];
    hub.stall(stalled);
    let mut heard = 0;
    for tick in 0..20 {
        for number in 0..if tick < 4 { 1000 } else { 0 } {
            hub.emit_to(stalled, &chunk(number));
            hub.emit_to(healthy, &chunk(number));
        }
        hub.tick();
        heard += events(&mut hub, healthy).len();
    }
    // Its first burst was handed over with all that waited by then.
    assert_eq!((heard, departures(&mut hub)), (4000, vec![]));
    (0..1000).for_each(|number| hub.emit_to(stalled, &chunk(number)));
    (0..10).for_each(|_| _ = hub.tick());
    assert_eq!(departures(&mut hub), [(stalled, CloseCode::BACKLOG_OVERFLOW)]);
}

#[test]
fn a_reliable_event_arrives_after_a_runaway_loop() {
    let mut hub = TestHub::<Events>::new(Config::default());
    let player = hub.join();
    (0..500_000).for_each(|number| hub.emit(&Noise(number)));
    hub.emit_to(player, &chunk(1));
    assert!(hub.tick().dropped > 0);
    (0..10).for_each(|_| _ = hub.tick());
    let last = hub.received(player).pop();
    assert!(matches!(last, Some(Incoming::Event { event: Events::Chunk(_), .. })));
    assert_eq!(departures(&mut hub), []);
}

#[test]
fn a_reliable_event_with_no_room_closes_just_its_sessions() {
    let mut hub = TestHub::<Events>::new(Config::default().max_emit_bytes(8 * 1064));
    let [flooded, named, near, far] = [(); 4].map(|()| hub.join());
    hub.set_interest(near, Interest::around([0.0; 3], 10.0));
    hub.set_interest(far, Interest::around([99.0; 3], 10.0));
    // With the eighth that reliable events have beyond the limit.
    (0..9).for_each(|number| hub.emit_to(flooded, &chunk(number)));
    hub.emit_to(named, &chunk(0));
    hub.emit(&Shout { at: [1.0; 3] });
    assert_eq!(hub.tick().dropped, 2);
    assert!(hub.drop_stats().iter().all(|drops| drops.cause == DropCause::BufferFull));
    let overflow = CloseCode::BACKLOG_OVERFLOW;
    assert_eq!(departures(&mut hub), [(named, overflow), (near, overflow)]);
    assert_eq!(events(&mut hub, flooded).len(), 9);
}
