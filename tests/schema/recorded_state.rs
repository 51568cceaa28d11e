//! A conversation recorded from wire 1.1, which every later version must still hold.
//!
//! The states here are frozen with it: for a new case, record a new conversation.

use std::time::Duration;

use subs_runtime::link::{LinkReceiver, LinkSender};
use subs_runtime::prelude::*;
use subs_runtime::schema::Catalog;
use subs_runtime::{ClientBuilder, ClientCore};

use crate::recorded::{messages, settle};

const CATALOG: &[u8] = include_bytes!("../fixtures/wire-1.1/catalog.json");
const FROM_SERVER: &str = include_str!("../fixtures/wire-1.1/from-server.hex");
const FROM_CLIENT: &str = include_str!("../fixtures/wire-1.1/from-client.hex");

#[derive(Debug, PartialEq, NetState)]
#[route_to_known]
#[net(position = at)]
struct Body {
    #[field(codec = Quant(-127.0, 127.0, 8))]
    at: [f32; 2],
}

#[derive(Debug, PartialEq, NetState)]
#[route_to_owner]
struct Mine;

#[derive(Debug, PartialEq, NetState)]
#[route_to_known]
struct Threat {
    #[field(codec = Bits(3))]
    level: u8,
    target: EntityId,
    #[field(max = 20)]
    cry: String,
}

#[derive(Debug, PartialEq, NetEvent)]
#[route_to_known(0)]
struct Killed(EntityId);

#[derive(Debug, PartialEq, NetEvent)]
#[route_to_server]
struct Attack(EntityId);

#[derive(Debug, PartialEq, EventSet)]
enum Events {
    Threat(Threat),
    Killed(Killed),
    Body(Body),
    Mine(Mine),
}

#[derive(Debug, PartialEq, EventSet)]
enum Commands {
    Attack(Attack),
}

fn client() -> ClientCore<Events, Commands> {
    ClientBuilder::default().into_core()
}

/// Plays the server's part to a client that says `from_client`, and gives what the server sent.
async fn serve(from_client: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let mut hub = Hub::<Events, Commands>::new(Config::default()).unwrap();
    let (server, mut client) = subs_runtime::local::pair();
    tokio::spawn(hub.acceptor().serve(server));
    let recording = tokio::spawn(async move {
        let mut from_server = Vec::new();
        while let Ok(message) = client.receiver.recv(1 << 20).await {
            from_server.push(message.to_vec());
        }
        from_server
    });
    let mut from_client = from_client.into_iter();
    // Its `HELLO`, `PONG` and `PING`. After that it answers each frame, and the second twice.
    for message in from_client.by_ref().take(3) {
        client.sender.send(&message).await.unwrap();
        settle().await;
    }
    let Some(Input::Joined { session, .. }) = hub.next_input() else { panic!("nobody joined") };
    let mut end_tick = async |hub: &mut Hub<Events, Commands>| {
        hub.tick();
        settle().await;
        for message in from_client.by_ref().take(if hub.current_tick() == 2 { 2 } else { 1 }) {
            client.sender.send(&message).await.unwrap();
        }
        settle().await;
    };

    let (hero, wolf) = (EntityId::new(500), EntityId::new(700));
    hub.set(hero, &Body { at: [0.0, 0.0] });
    hub.set(hero, &Mine);
    hub.set_owner(hero, session);
    hub.set_interest(session, Interest::follow(hero, 50.0));
    end_tick(&mut hub).await;

    // So that the wolf's net id takes two bytes.
    (0..200).for_each(|id| hub.spawn(EntityId::new(id)));
    hub.set(hero, &Body { at: [1.0, -2.0] });
    hub.set(wolf, &Body { at: [30.0, 4.0] });
    hub.set(wolf, &Threat { level: 5, target: hero, cry: "grr".into() });
    end_tick(&mut hub).await;

    let Some(Input::Command { command, .. }) = hub.next_input() else { panic!("no command came") };
    assert_eq!(command, Commands::Attack(Attack(wolf)));
    hub.set(wolf, &Body { at: [40.0, 4.0] });
    hub.unset::<Threat>(wolf);
    end_tick(&mut hub).await;

    hub.set(wolf, &Body { at: [100.0, 4.0] });
    end_tick(&mut hub).await;

    hub.set(wolf, &Body { at: [2.0, -2.0] });
    hub.emit(&Killed(hero));
    hub.despawn(hero);
    hub.kick(session, CloseCode::NORMAL, "");
    hub.tick();
    recording.await.unwrap()
}

fn describe(incoming: &Incoming<Events>) -> String {
    match incoming {
        Incoming::Entered { tick, entity, states, .. } => {
            format!("{tick}: {} enters {states:?}", entity.get())
        }
        Incoming::Changed { tick, entity, state, .. } => {
            format!("{tick}: {} has {state:?}", entity.get())
        }
        Incoming::Removed { tick, entity, state, .. } => {
            format!("{tick}: {} loses {}", entity.get(), state.name)
        }
        Incoming::Exited { tick, entity, cause, .. } => {
            format!("{tick}: {} exits {cause:?}", entity.get())
        }
        Incoming::ViewComplete { tick, .. } => format!("{tick}: complete"),
        Incoming::Event { tick, event, .. } => format!("{tick}: {event:?}"),
        other => panic!("unexpected {other:?}"),
    }
}

#[test]
fn the_saved_catalog_opens_whole() {
    assert_eq!(Catalog::from_json(CATALOG), Ok(Catalog::of::<Events, Commands>()));
}

/// Plays the client's part, and gives what its game was told and what it sent.
fn answer(from_server: &[Vec<u8>]) -> (Vec<String>, Vec<Vec<u8>>) {
    let (mut client, mut story) = (client(), Vec::new());
    let mut from_client = vec![client.next_message().unwrap().to_vec()];
    for message in from_server {
        client.receive(message, Duration::ZERO);
        while let Ok(Some(incoming)) = client.next_incoming() {
            story.push(describe(&incoming));
            if let Incoming::Entered { tick: 1, entity, .. } = incoming {
                client.send(&Attack(entity)).unwrap();
            }
        }
        from_client.extend(std::iter::from_fn(|| client.next_message().map(<[u8]>::to_vec)));
    }
    assert_eq!(client.closed().unwrap().code, CloseCode::NORMAL);
    (story, from_client)
}

#[test]
fn the_recorded_server_is_understood_and_answered_as_it_was() {
    let (story, from_client) = answer(&messages(FROM_SERVER));
    let expected = [
        "0: 1 enters [Body(Body { at: [0.0, 0.0] }), Mine(Mine)]",
        "0: complete",
        "1: 202 enters [Threat(Threat { level: 5, target: EntityId(1), cry: \"grr\" }), Body(Body { at: [30.0, 4.0] })]",
        "1: 1 has Body(Body { at: [1.0, -2.0] })",
        "2: 202 loses Threat",
        "2: 202 has Body(Body { at: [40.0, 4.0] })",
        "3: 202 exits OutOfView",
        "4: 202 enters [Body(Body { at: [2.0, -2.0] })]",
        "4: Killed(Killed(EntityId(1)))",
        "4: 1 exits Despawned",
    ];
    assert_eq!(story, expected);
    assert_eq!(from_client, messages(FROM_CLIENT));
}

#[tokio::test(start_paused = true)]
async fn the_recorded_client_is_understood_and_told_the_same() {
    let (today, recorded) = (serve(messages(FROM_CLIENT)).await, messages(FROM_SERVER));
    assert_eq!(today[0], recorded[0], "the WELCOME");
    // A record's parts may come in any order, so the frames' bytes may differ.
    let [today, recorded] = [today, recorded].map(|from_server| {
        let (mut story, _) = answer(&from_server);
        story.sort();
        (story, from_server.iter().map(Vec::len).collect::<Vec<_>>())
    });
    assert_eq!(today, recorded);
}
