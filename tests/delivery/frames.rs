use subs_runtime::Port;

use crate::game::*;

fn open(hub: &mut Hub<Events>) -> Port {
    let port = hub.acceptor().open(()).unwrap();
    take_inputs(hub);
    port
}

#[test]
fn a_session_hears_from_the_tick_in_which_its_joined_is_taken() {
    let mut hub = Hub::<Events>::new(Config::default()).unwrap();
    let mut port = hub.acceptor().open(()).unwrap();
    hub.emit(&News { n: 1 });
    hub.tick();
    assert_eq!(port.consume_frame(|_| ()), None);

    while let Some(Input::Joined { .. }) = hub.next_input() {
        hub.emit(&News { n: 2 });
    }
    assert_eq!(hub.tick().traffic.delivered, 1);
    assert_eq!(port.consume_frame(|frame| frame.ends_with(&[2, 0, 0, 0])), Some(true));
}

#[test]
fn a_full_frame_takes_a_prefix_and_the_rest_waits() {
    let mut hub = Game::new(small_frames());
    let session = hub.join();
    (0..30).for_each(|n| hub.emit(&News { n }));
    assert_eq!(hub.tick().traffic.bytes, 150);
    assert!(heard(&mut hub, session).into_iter().eq(0..28));
    assert_eq!(hub.session_stats(session).unwrap().waiting, 2);

    hub.emit(&News { n: 30 });
    hub.tick();
    let rest = [Got::Event(0, 28), Got::Event(0, 29), Got::Event(1, 30)];
    assert_eq!(got(&mut hub, session), rest);
}

#[test]
fn a_burst_beyond_the_log_is_delivered_or_counted() {
    let mut hub = Game::new(small_frames());
    let session = hub.join();
    (0..1000).for_each(|n| hub.emit(&News { n }));
    pass(&mut hub, 20);
    let delivered = (0..8 * 28).map(|n| Got::Event(0, n));
    assert!(got(&mut hub, session).into_iter().eq(delivered.chain([Got::Lost(1000 - 8 * 28)])));
    assert_eq!(hub.closed(session), None);
}

#[test]
fn no_frame_queues_behind_an_unfinished_send() {
    let mut hub = Hub::<Events>::new(Config::default()).unwrap();
    let mut port = open(&mut hub);
    for n in 0..5 {
        hub.emit(&News { n });
        hub.tick();
    }
    assert_eq!(std::iter::from_fn(|| port.consume_frame(|_| ())).count(), 1);
    let stats = hub.session_stats(port.session()).unwrap();
    assert_eq!((stats.traffic.skips, stats.waiting), (4, 4));
}

#[test]
fn the_example_in_the_wires_manual_is_what_the_hub_sends() {
    #[derive(NetEvent)]
    #[broadcast]
    struct Alarm;

    #[derive(NetEvent)]
    #[broadcast]
    struct Wound(u16);

    #[derive(EventSet)]
    enum Two {
        Alarm(Alarm),
        Wound(Wound),
    }

    let mut hub = Hub::<Two>::new(Config::default().first_tick(980)).unwrap();
    let mut port = hub.acceptor().open(()).unwrap();
    hub.next_input();
    // The first frame blocks the link, and the next three alarms leave the log.
    for tick in 980..1000 {
        match tick {
            980..=983 => hub.emit(&Alarm),
            998 => hub.emit(&Wound(12)),
            _ => {}
        }
        hub.tick();
    }
    port.consume_frame(|_| ());
    hub.tick();

    let manual = include_str!("../../docs/wire.md");
    let example = manual.lines().find(|line| line.starts_with("03 e8")).unwrap();
    assert_eq!(port.consume_frame(|frame| hex::encode(frame)), Some(example.replace(' ', "")));
}
