use std::pin::pin;
use std::task::{Context, Waker};

use subs_runtime::CloseCause;

use crate::game::*;

fn lefts(hub: &mut Hub<Events>) -> Vec<(SessionId, CloseCode, CloseCause)> {
    let left = |input| match input {
        Input::Left { session, code, cause, .. } => Some((session, code, cause)),
        _ => None,
    };
    take_inputs(hub).into_iter().filter_map(left).collect()
}

#[test]
fn a_kick_takes_effect_after_the_ticks_routing_and_the_first_one_stands() {
    let mut hub = game();
    let session = hub.join();
    let cheating = CloseCode::game(4100);
    hub.emit(&News { n: 1 });
    hub.kick(session, cheating, "speed hack");
    hub.kick(session, CloseCode::KICKED, "again");
    hub.emit(&News { n: 2 });
    assert_eq!(hub.closed(session), None);
    hub.tick();
    hub.emit(&News { n: 3 });
    hub.tick();

    assert_eq!(heard(&mut hub, session), [1, 2]);
    let closed = hub.closed(session).unwrap();
    assert_eq!((closed.code, &closed.reason[..]), (cheating, "speed hack"));
    hub.leave(session);
    assert_eq!(lefts(&mut hub), [(session, cheating, CloseCause::Server)]);
    assert_eq!(hub.sessions().count(), 0);
}

#[test]
fn what_waits_drains_before_a_kick_over_as_many_frames_as_it_takes() {
    let mut hub = Game::new(small_frames());
    let session = hub.join();
    (0..200).for_each(|n| hub.emit(&News { n }));
    hub.kick(session, CloseCode::KICKED, "");
    hub.tick();
    assert!(heard(&mut hub, session).into_iter().eq(0..200));
}

#[test]
fn shutdown_runs_a_last_tick_and_closes_everyone() {
    let mut hub = game();
    let sessions = [hub.join(), hub.join()];
    hub.emit(&News { n: 1 });
    let shutdown = pin!(hub.shutdown());
    assert!(shutdown.poll(&mut Context::from_waker(Waker::noop())).is_ready());
    for session in sessions {
        assert_eq!(heard(&mut hub, session), [1]);
    }
    let expected = sessions.map(|session| (session, CloseCode::SHUTDOWN, CloseCause::Server));
    assert_eq!(lefts(&mut hub), expected);
    assert_eq!(hub.acceptor().open(()).unwrap_err().code(), CloseCode::SHUTDOWN);
}

#[test]
fn shutdown_waits_for_every_link_even_one_whose_joined_was_not_taken() {
    let mut hub = Hub::<Events>::new(Config::default()).unwrap();
    let port = hub.acceptor().open(()).unwrap();
    let mut shutdown = pin!(hub.shutdown());
    let mut context = Context::from_waker(Waker::noop());
    assert!(shutdown.as_mut().poll(&mut context).is_pending());
    assert_eq!(port.closed().unwrap().code, CloseCode::SHUTDOWN);
    drop(port);
    assert!(shutdown.poll(&mut context).is_ready());
    assert!(matches!(take_inputs(&mut hub)[..], [Input::Joined { .. }, Input::Left { .. }]));
}

#[test]
fn dropping_the_hub_closes_its_links() {
    let mut hub = Hub::<Events>::new(Config::default()).unwrap();
    let port = hub.acceptor().open(()).unwrap();
    take_inputs(&mut hub);
    drop(hub);
    assert_eq!(port.closed().unwrap().code, CloseCode::SHUTDOWN);
}
