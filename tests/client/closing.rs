//! The last messages, without I/O.

use subs_runtime::prelude::*;
use subs_runtime::{CloseCause, SendError};

use crate::script::*;

#[test]
fn a_kick_comes_after_the_events_and_gets_no_answer() {
    let mut core = welcomed();
    core.send(&Say("late".into())).unwrap();
    feed(&mut core, [hit_frame(101, 1), ping(1), kick(4100, "é".as_bytes()), hit_frame(102, 2)]);
    core.link_ended("end of stream");
    assert!(sent(&mut core).is_empty());
    assert_eq!(taken(&mut core), ["101: Hit(1)"]);
    let closed = core.next_incoming().unwrap_err();
    assert_eq!(
        (closed.code, closed.cause, &*closed.reason),
        (CloseCode::game(4100), CloseCause::Server, "é")
    );
    assert_eq!(core.send(&Say("later".into())), Err(SendError::Closed(closed)));
}

#[test]
fn a_whole_kick_fits_however_small_the_frames_are() {
    let mut welcome = welcome(0);
    welcome[25..29].copy_from_slice(&64u32.to_le_bytes());
    let mut core = welcomed_with(Builder::default(), welcome);
    feed(&mut core, [kick(4014, &[b'x'; 123])]);
    assert_eq!(core.closed().unwrap().reason, "x".repeat(123));
}

#[test]
fn bye_follows_the_waiting_commands_once() {
    let mut core = welcomed();
    core.send(&Attack(EntityId::new(1))).unwrap();
    core.close();
    assert_eq!(sent(&mut core), [vec![5, 0, 1], bye(1000)]);
    core.close();
    feed(&mut core, [ping(1), hit_frame(101, 1)]);
    assert!(sent(&mut core).is_empty());
}

#[test]
fn an_end_with_no_word_is_a_failed_link() {
    let mut core = welcomed();
    feed(&mut core, [hit_frame(101, 1)]);
    core.link_ended("reset");
    assert!(sent(&mut core).is_empty());
    assert_eq!(taken(&mut core), ["101: Hit(1)"]);
    let closed = core.next_incoming().unwrap_err();
    assert_eq!(
        (closed.code.get(), closed.cause, &*closed.reason),
        (4001, CloseCause::Link, "reset")
    );
}

#[test]
fn the_caller_can_close_with_a_code_of_its_own() {
    let mut core = welcomed();
    core.close_with(CloseCode::SILENT, &"é".repeat(100));
    core.close();
    gave_up(&mut core, CloseCode::SILENT);

    let mut core = greeting(Builder::default());
    core.close_with(CloseCode::HANDSHAKE_TIMEOUT, "");
    assert_eq!(core.closed().unwrap().code, CloseCode::HANDSHAKE_TIMEOUT);
    assert!(sent(&mut core).is_empty());
}

#[test]
fn a_failure_to_connect_gives_its_cause_once() {
    let error = subs_runtime::ConnectError::from(std::io::Error::other("no route"));
    assert_eq!(error.to_string(), "could not reach the server: no route");
    assert!(std::error::Error::source(&error).is_none());
}
