//! From `HELLO` to `WELCOME`.

use subs_runtime::prelude::*;
use subs_runtime::{CloseCause, SendError};

use crate::script::*;

#[test]
fn hello_has_the_token_and_nothing_follows_until_the_answer() {
    let mut core = Builder::default().token("sesame").into_core();
    assert_eq!(core.send(&Say("early".into())), Err(SendError::NotWelcomed));
    assert_eq!(sent(&mut core), [b"\x01subs\x01\x01sesame"]);
    assert_eq!((core.session(), core.tick_rate()), (None, None));

    feed(&mut core, [welcome(100)]);
    assert_eq!((core.session().map(SessionId::get), core.tick_rate()), (Some(77), Some(30)));
    assert!(sent(&mut core).is_empty());
}

#[test]
fn closing_before_the_answer_sends_no_bye() {
    let mut core = greeting(Builder::default());
    core.close();
    assert!(sent(&mut core).is_empty());
    assert_eq!(core.closed().unwrap().code, CloseCode::NORMAL);
}

#[test]
fn the_token_stays_out_of_debug_output() {
    let builder = Builder::default().token("sesame");
    let text = format!("{builder:?} {:?}", builder.clone().into_core());
    assert!(!text.contains("sesame") && !text.contains("115, 101"), "{text}");
}

#[test]
fn a_later_minor_version_and_its_additions_are_accepted() {
    let blocks = [block(99, b"before"), catalog::<Events, Commands>(), block(98, b"after")];
    let mut welcome = welcome_with(100, &blocks.concat());
    welcome[2] = 9;
    let mut core = greeting(Builder::default());
    feed(&mut core, [vec![200, 1, 2], welcome, hit_frame(101, 7)]);
    assert_eq!(taken(&mut core), ["101: Hit(7)"]);
}

#[test]
fn another_major_version_is_refused_whatever_follows_it() {
    let mut core = greeting(Builder::default());
    feed(&mut core, [vec![2, 2, 0]]);
    assert!(gave_up(&mut core, CloseCode::VERSION_MISMATCH).reason.contains("version 2"));
}

#[test]
fn a_kick_is_an_answer() {
    let mut core = greeting(Builder::default());
    feed(&mut core, [kick(4005, b"who?")]);
    let closed = core.next_incoming().unwrap_err();
    assert_eq!(
        (closed.code, closed.cause, &*closed.reason),
        (CloseCode::UNAUTHORIZED, CloseCause::Server, "who?")
    );
    assert!(sent(&mut core).is_empty());
}

#[test]
fn an_end_with_no_answer_hints_at_the_version() {
    let mut core = greeting(Builder::default());
    core.link_ended("end of stream");
    let closed = core.next_incoming().unwrap_err();
    assert_eq!(closed.code, CloseCode::LINK_FAILED);
    assert!(closed.reason.contains("major version"), "{closed}");
}

#[test]
fn a_datagram_that_overtakes_the_welcome_is_dropped() {
    let mut core = greeting(Builder::default());
    feed(&mut core, [datagram(100, &[block(SNAPSHOTS, &[MOVE, 1])]), welcome(100)]);
    assert_eq!(core.next_incoming(), Ok(None));
}

#[test]
fn a_bad_first_message_is_a_protocol_error() {
    let catalog = catalog::<Events, Commands>();
    let mut bad = vec![
        hit_frame(1, 1),
        ping(1),
        pong(1),
        welcome_with(0, &[]),
        welcome_with(0, &block(CATALOG, b"{")),
        welcome_with(0, &[&catalog[..], &[99, 5, 0, 0, 1]].concat()),
        welcome_with(0, &catalog.repeat(2)),
        welcome(1 << 53),
    ];
    bad.extend((0..welcome(0).len()).map(|len| welcome(0)[..len].to_vec()));
    for (case, message) in bad.into_iter().enumerate() {
        let mut core = greeting(Builder::default());
        feed(&mut core, [message]);
        assert_eq!(core.session(), None, "case {case}");
        gave_up(&mut core, CloseCode::PROTOCOL_ERROR);
    }
}

#[test]
fn a_second_welcome_is_a_protocol_error() {
    let short = welcome_with(0, &catalog::<NoCommands, NoCommands>());
    let mut core = welcomed_with(Builder::default(), short.clone());
    feed(&mut core, [short]);
    gave_up(&mut core, CloseCode::PROTOCOL_ERROR);
}

#[test]
fn a_schema_that_differs_is_refused_by_name() {
    #[derive(NetEvent)]
    #[broadcast]
    struct Hit(u32);
    #[derive(EventSet)]
    enum Theirs {
        Hit(Hit),
    }
    let mut core = greeting(Builder::default());
    feed(&mut core, [welcome_with(0, &catalog::<Theirs, Commands>())]);
    assert!(gave_up(&mut core, CloseCode::SCHEMA_MISMATCH).reason.contains("Hit"));
}
