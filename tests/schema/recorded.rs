//! A conversation recorded from wire 1.0, which every later version must still hold.
//!
//! The events here are frozen with it: for a new case, record a new conversation.

use std::io::Write;
use std::time::Duration;

use subs_runtime::link::{LinkReceiver, LinkSender};
use subs_runtime::prelude::*;
use subs_runtime::schema::Catalog;
use subs_runtime::{ClientBuilder, ClientCore, CloseCause};

const CATALOG: &[u8] = include_bytes!("../fixtures/wire-1.0/catalog.json");
const FROM_SERVER: &str = include_str!("../fixtures/wire-1.0/from-server.hex");
const FROM_CLIENT: &str = include_str!("../fixtures/wire-1.0/from-client.hex");

/// Two ticks before the number on the wire wraps.
const FIRST: u64 = u32::MAX as u64 - 1;
const BANNED: CloseCode = CloseCode::game(4100);

#[derive(Debug, PartialEq, NetEvent)]
#[route_to_known(target)]
struct Hit {
    target: EntityId,
    #[field(codec = Bits(9))]
    damage: u16,
    critical: bool,
}

#[derive(Debug, PartialEq, NetEvent)]
#[broadcast]
#[net(reliable)]
struct Chat {
    #[field(max = 40)]
    text: String,
}

#[derive(Debug, PartialEq, NetEvent)]
#[route_near(at)]
#[net(unreliable)]
struct Motion {
    #[field(codec = Quant(-127.0, 127.0, 8))]
    at: [f32; 2],
    #[field(max = 40)]
    pose: Vec<u8>,
}

#[derive(Debug, PartialEq, NetEvent)]
#[route_to_server(per_second = 5)]
struct Attack {
    target: EntityId,
    spell: Option<u8>,
}

#[derive(Debug, PartialEq, EventSet)]
enum Events {
    Hit(Hit),
    Chat(Chat),
    Motion(Motion),
}

#[derive(Debug, PartialEq, EventSet)]
enum Commands {
    Attack(Attack),
}

pub(crate) fn messages(recording: &str) -> Vec<Vec<u8>> {
    recording.lines().map(|line| hex::decode(line).unwrap()).collect()
}

fn client() -> ClientCore<Events, Commands> {
    ClientBuilder::default().token("ticket").into_core()
}

/// On a paused clock, this returns once every task is idle.
pub(crate) async fn settle() {
    tokio::time::sleep(Duration::from_millis(1)).await;
}

/// Plays the server's part to a client that says `from_client`, and gives what the server sent.
async fn serve(from_client: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let config = Config::default().first_tick(FIRST).log_ticks(2).max_datagram_bytes(32);
    let mut hub = Hub::<Events, Commands, Vec<u8>>::new(config).unwrap();
    let (server, mut client) = subs_runtime::local::pair();
    tokio::spawn(hub.acceptor_with(|applicant| async { Ok(applicant.token) }).serve(server));
    let recording = tokio::spawn(async move {
        let mut from_server = Vec::new();
        while let Ok(message) = client.receiver.recv(1 << 20).await {
            from_server.push(message.to_vec());
        }
        from_server
    });
    for message in from_client {
        client.sender.send(&message).await.unwrap();
        settle().await;
    }

    let wolf = EntityId::new(700);
    hub.place(wolf, [1.0, 2.0]);
    let Some(Input::Joined { session, auth, .. }) = hub.next_input() else {
        panic!("nobody joined")
    };
    assert_eq!(auth, b"ticket");
    let Some(Input::Command { command, .. }) = hub.next_input() else { panic!("no command came") };
    assert_eq!(command, Commands::Attack(Attack { target: wolf, spell: Some(3) }));
    hub.set_interest(session, Interest::world());

    // The link gets no turn between these, so all but the first are skipped.
    for damage in 1..=4 {
        hub.emit(&Hit { target: wolf, damage: damage * 100, critical: damage == 4 });
        if damage == 2 {
            hub.emit(&Chat { text: "héllo".into() });
        }
        hub.tick();
    }
    settle().await;
    hub.emit(&Motion { at: [1.0, -2.0], pose: vec![] });
    hub.emit(&Motion { at: [3.0, 4.0], pose: vec![7; 30] });
    hub.kick(session, BANNED, "adieu");
    hub.tick_with_state(|_, state| state.write_all(&[1, 2, 3]).unwrap());
    recording.await.unwrap()
}

fn assert_tells_the_story(from_server: Vec<Vec<u8>>) {
    let mut client = client();
    from_server.iter().for_each(|message| client.receive(message, Duration::ZERO));
    let mut story = Vec::new();
    let closed = loop {
        match client.next_incoming() {
            Ok(Some(Incoming::Event { tick, event, .. })) => {
                story.push(format!("{} {event:?}", tick - FIRST))
            }
            Ok(Some(Incoming::State { tick, bytes, .. })) => {
                story.push(format!("{} state {:?}", tick - FIRST, &bytes[..]))
            }
            Ok(Some(Incoming::Lost(lost))) => story.push(format!("lost {}", lost.count)),
            Ok(other) => panic!("{other:?} after {story:#?}"),
            Err(closed) => break closed,
        }
    };
    let long_motion = format!("4 Motion(Motion {{ at: [3.0, 4.0], pose: {:?} }})", [7; 30]);
    let expected = [
        "0 Hit(Hit { target: EntityId(1), damage: 100, critical: false })",
        "4 Motion(Motion { at: [1.0, -2.0], pose: [] })",
        "lost 2",
        "4 state [1, 2, 3]",
        "1 Chat(Chat { text: \"héllo\" })",
        "3 Hit(Hit { target: EntityId(1), damage: 400, critical: true })",
        &long_motion,
    ];
    assert_eq!(story, expected);
    assert_eq!((closed.code, closed.cause, &*closed.reason), (BANNED, CloseCause::Server, "adieu"));
}

#[test]
fn the_saved_catalog_opens_whole() {
    let (saved, current) =
        (Catalog::from_json(CATALOG).unwrap(), Catalog::of::<Events, Commands>());
    assert_eq!(saved, current);
    current.check_client(&saved).unwrap();
}

#[test]
fn the_recorded_server_is_understood() {
    assert_tells_the_story(messages(FROM_SERVER));
}

#[tokio::test(start_paused = true)]
async fn the_recorded_client_is_understood_and_answered_as_it_was() {
    let from_server = serve(messages(FROM_CLIENT)).await;
    assert_eq!(from_server, messages(FROM_SERVER));
}
