//! A small game to play over a listener.

use std::time::Duration;

use subs_runtime::prelude::*;
use subs_runtime::{ClientBuilder, CloseCause, ConnectError};

pub(crate) const HELLO: &[u8] = b"\x01subs\x01\x00";
pub(crate) const WELCOME: u8 = 2;
pub(crate) const KICK: u8 = 9;

#[derive(Debug, PartialEq, NetEvent)]
#[broadcast]
pub(crate) struct Score(pub u32);

#[derive(Debug, PartialEq, NetEvent)]
#[broadcast]
#[net(unreliable)]
pub(crate) struct Motion(pub u32);

#[derive(Debug, PartialEq, EventSet)]
pub(crate) enum Events {
    Score(Score),
    Motion(Motion),
}

#[derive(Debug, PartialEq, NetEvent)]
#[route_to_server]
pub(crate) struct Jump(pub u32);

#[derive(Debug, PartialEq, EventSet)]
pub(crate) enum Commands {
    Jump(Jump),
}

pub(crate) type Game = Hub<Events, Commands>;

pub(crate) fn game() -> Game {
    Hub::new(Config::default()).unwrap()
}

pub(crate) fn player() -> ClientBuilder<Events, Commands> {
    Client::builder()
}

/// The hub cannot be awaited, so this looks again after each turn of the runtime.
pub(crate) async fn until<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let looking = async {
        loop {
            match look() {
                Some(found) => return found,
                None => tokio::task::yield_now().await,
            }
        }
    };
    let found = tokio::time::timeout(Duration::from_secs(30), looking).await;
    found.expect("it never happened")
}

pub(crate) async fn joined(hub: &mut Game) -> SessionId {
    match until(|| hub.next_input()).await {
        Input::Joined { session, peer, .. } => {
            assert!(peer.unwrap().ip().is_loopback());
            session
        }
        other => panic!("{other:?} before a join"),
    }
}

pub(crate) async fn left(hub: &mut Game) -> (CloseCode, CloseCause, String) {
    match until(|| hub.next_input()).await {
        Input::Left { code, cause, reason, .. } => (code, cause, reason),
        other => panic!("{other:?} before the end"),
    }
}

async fn next_event(client: &mut Client<Events, Commands>) -> Events {
    match client.recv().await.unwrap() {
        Incoming::Event { event, .. } => event,
        other => panic!("{other:?} is no event"),
    }
}

/// A command, a snapshot, an event and a kick. Gives how many datagrams came.
pub(crate) async fn play(hub: &mut Game, mut client: Client<Events, Commands>) -> u64 {
    let session = joined(hub).await;
    client.send(&Jump(3)).unwrap();
    let Input::Command { command, .. } = until(|| hub.next_input()).await else {
        panic!("no command");
    };
    assert_eq!(command, Commands::Jump(Jump(3)));

    hub.emit(&Motion(5));
    hub.tick();
    assert_eq!(next_event(&mut client).await, Events::Motion(Motion(5)));

    hub.emit(&Score(7));
    hub.kick(session, CloseCode::game(4321), "game over");
    hub.tick();
    assert_eq!(next_event(&mut client).await, Events::Score(Score(7)));
    let closed = client.recv().await.unwrap_err();
    assert_eq!((closed.code.get(), &*closed.reason), (4321, "game over"));
    assert_eq!(left(hub).await.0, closed.code);
    client.stats().datagrams
}

/// The text of a failure to make a link.
pub(crate) fn unreachable(outcome: Result<Client<Events, Commands>, ConnectError>) -> String {
    match outcome {
        Err(ConnectError::Io(error)) => error.to_string(),
        other => panic!("{other:?} is no failure to make a link"),
    }
}
