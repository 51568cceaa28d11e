use subs_runtime::DropCause;
use subs_runtime::codec::EncodeCause;

use crate::game::*;

fn score(n: u32, points: u32, name: &str) -> Score {
    let name = name.to_owned();
    Score { n, points, name }
}

#[test]
fn a_value_that_does_not_fit_drops_that_event_alone_and_names_its_field() {
    let mut hub = game();
    let session = join(&mut hub, Interest::world());
    hub.emit(&score(1, 255, "four"));
    hub.emit(&score(2, 256, ""));
    hub.emit(&score(3, 0, "fives"));
    hub.emitter(1).emit(&score(4, u32::MAX, ""));
    hub.emit(&Spark { n: 5, at: [0.0, 500.0] });
    hub.emit(&News { n: 6 });
    let report = hub.tick();

    assert_eq!(heard(&mut hub, session), [1, 6]);
    assert_eq!((report.emitted, report.dropped), (6, 4));
    let drops = hub.drop_stats().iter().map(|drops| match drops.cause {
        DropCause::Unfit { field, cause, .. } => (drops.event, field, cause, drops.count),
        other => panic!("dropped because {other}"),
    });
    assert_eq!(
        drops.collect::<Vec<_>>(),
        [
            ("Score", "points", EncodeCause::OutOfRange, 2),
            ("Score", "name", EncodeCause::TooLong, 1),
            ("Spark", "at", EncodeCause::OutOfRange, 1),
        ]
    );
    let stats = hub.event_stats().iter().find(|event| event.name == "Score").unwrap();
    assert_eq!((stats.emitted, stats.dropped, stats.delivered), (4, 3, 1));
}

#[test]
fn a_route_that_leads_nowhere_drops_the_event_with_its_cause() {
    let mut hub = game();
    let session = join(&mut hub, Interest::world());
    let (n, space) = (0, SpaceId::DEFAULT);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        hub.emit(&Step { n, at: [0.0, bad] });
    }
    for reach in [f32::NAN, f32::INFINITY, -0.1, -f32::MIN_POSITIVE] {
        hub.emit(&Blast { n, at: [0.0; 3], reach, space });
    }
    hub.emit(&hit(n, WOLF, NOBODY));
    hub.emit(&trade(n, WOLF, HERO));
    hub.tick();

    assert_eq!(heard(&mut hub, session), NOTHING);
    let drops = hub.drop_stats().iter().map(|drops| (drops.event, drops.cause, drops.count));
    assert_eq!(
        drops.collect::<Vec<_>>(),
        [
            ("Step", DropCause::BadPoint, 3),
            ("Blast", DropCause::BadRadius, 4),
            ("Hit", DropCause::UnknownEntity, 1),
            ("Trade", DropCause::UnknownEntity, 1),
        ]
    );
}

#[test]
fn an_event_that_concerns_nobody_is_not_a_drop() {
    let mut hub = game();
    hub.spawn(WOLF);
    hub.emit(&trade(1, WOLF, WOLF));
    hub.emit(&Chat { n: 2, party: Party(1) });
    let report = hub.tick();
    assert_eq!((report.emitted, report.dropped, report.traffic.routed), (2, 0, 0));
}

#[test]
fn a_call_with_a_bad_point_or_radius_is_ignored_and_counted() {
    let mut hub = game();
    let session = join(&mut hub, Interest::around(ORIGIN, 5.0));
    hub.place(HERO, ORIGIN);

    hub.place(HERO, [f32::NAN, 0.0]);
    hub.place_in(HERO, SpaceId::new(1), [0.0, 0.0, f32::INFINITY]);
    hub.place(WOLF, [f32::NAN, 0.0]);
    hub.spawn(NOBODY);
    hub.set_interest(session, Interest::around([f32::NAN, 0.0], 5.0));
    hub.set_interest(session, Interest::around(ORIGIN, -1.0));
    hub.set_interest(session, Interest::follow(WOLF, f32::INFINITY));

    assert!(hub.sees(session, HERO));
    assert_eq!((hub.stats().ignored_calls, hub.stats().entities), (7, 1));
}

#[test]
fn no_float_at_all_makes_the_tick_panic_or_misroute() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut float = || match rng.u8(..4) {
        0 => 0.0,
        _ => f32::from_bits(rng.u32(..)),
    };
    let mut hub = game();
    let sessions = [(); 20].map(|()| hub.join());
    for n in 0..200 {
        for session in sessions {
            let interest = Interest::around([float(), float(), float()], float().abs());
            hub.set_interest(session, interest);
            hub.emit(&Spark { n: u32::MAX, at: [float(), float()] });
        }
        hub.place(WOLF, [float(), float(), float()]);
        hub.emit(&hit(n, WOLF, WOLF));
        hub.tick();
        for session in sessions {
            assert_eq!(heard(&mut hub, session).contains(&n), hub.sees(session, WOLF));
        }
    }
}
