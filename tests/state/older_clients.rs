//! Clients and sets that have no states.

use std::io::Write;
use std::time::Duration;

use subs_runtime::link::{LinkReceiver, LinkSender};

use crate::game::*;

#[derive(Debug, PartialEq, EventSet)]
enum Stateless {
    Hit(Hit),
    News(News),
}

#[derive(Debug, EventSet)]
enum WithState {
    Hit(Hit),
    News(News),
    Body(Body),
}

/// On a paused clock, this returns once every task is idle.
async fn settle() {
    tokio::time::sleep(Duration::from_millis(1)).await;
}

/// What a client that says `minor` gets of a short game, in which `move_wolf` moves the wolf: the
/// minor version in its `WELCOME`, and its frames.
async fn play<Set>(minor: u8, move_wolf: fn(&mut Hub<Set>, f32)) -> (u8, Vec<String>)
where
    Set: Contains<Hit> + Contains<News>,
{
    let mut hub = Hub::<Set>::new(Config::default()).unwrap();
    let (server, mut client) = subs_runtime::local::pair();
    tokio::spawn(hub.acceptor().serve(server));
    client.sender.send(&[&b"\x01subs\x01"[..], &[minor]].concat()).await.unwrap();
    let welcome = client.receiver.recv(1 << 20).await.unwrap().to_vec();
    let recording = tokio::spawn(async move {
        let mut frames = Vec::new();
        while let Ok(message) = client.receiver.recv(1 << 20).await {
            // Whether a frame asks for an `ACK` is a matter of time.
            let is_frame = message[0] == 3 || message[0] == 11 && minor > 0;
            frames.extend(is_frame.then(|| format!("03{}", hex::encode(&message[1..]))));
        }
        frames
    });
    settle().await;
    let Some(Input::Joined { session, .. }) = hub.next_input() else { panic!("nobody joined") };
    hub.set_interest(session, around(0.0).margin(10.0));
    hub.set_owner(WOLF, session);

    move_wolf(&mut hub, 1.0);
    hub.emit(&Hit(WOLF));
    hub.tick();
    settle().await;

    move_wolf(&mut hub, 2.0);
    hub.tick();
    settle().await;

    hub.emit(&News(7));
    hub.despawn(WOLF);
    hub.kick(session, CloseCode::NORMAL, "");
    hub.tick_with_state(|_, block| block.write_all(&[0xab]).unwrap());
    (welcome[2], recording.await.unwrap())
}

fn place<Set>(hub: &mut Hub<Set>, x: f32) {
    hub.place(WOLF, [x, 0.0]);
}

fn set(hub: &mut Hub<WithState>, x: f32) {
    hub.set(WOLF, &body(x));
}

/// That game by the rules of wire 1.0: a `Hit` at tick 0, and a raw block and a `News` at tick 2.
fn frames_of_wire_1_0() -> Vec<String> {
    ["03 00000000 04030000 00 00 01", "03 02000000 03010000 ab 04060000 00 01 07000000"]
        .map(|frame| frame.replace(' ', ""))
        .into()
}

#[tokio::test(start_paused = true)]
async fn a_set_without_states_has_the_frames_of_wire_1_0_for_every_client() {
    for minor in [0, 1] {
        assert_eq!(play::<Stateless>(minor, place).await, (minor, frames_of_wire_1_0()));
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_of_wire_1_0_gets_no_state_and_all_else() {
    assert_eq!(play(0, set).await, (0, frames_of_wire_1_0()));
}

#[tokio::test(start_paused = true)]
async fn a_client_of_wire_1_1_or_later_gets_state_in_the_same_game() {
    let frames = [
        "03 00000000 060a0000 01 00 0000803f00000000 04030000 00 00 01 09000000",
        "03 01000000 070a0000 01 00 0000004000000000",
        "03 02000000 03010000 ab 04060000 00 01 07000000 08010000 03",
    ];
    for minor in [1, 2] {
        assert_eq!(play(minor, set).await, (1, frames.map(|frame| frame.replace(' ', "")).into()));
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_built_without_the_states_passes_over_them() {
    let mut hub = Hub::<WithState>::new(Config::default()).unwrap();
    let mut client = Client::<Stateless>::builder().connect_local(hub.acceptor()).await.unwrap();
    settle().await;
    let Some(Input::Joined { session, .. }) = hub.next_input() else { panic!("nobody joined") };
    hub.set_interest(session, Interest::world());
    hub.set(WOLF, &body(0.0));
    hub.emit(&News(7));
    hub.tick();
    let first = client.recv().await.unwrap();
    assert!(matches!(first, Incoming::Event { event: Stateless::News(News(7)), .. }), "{first:?}");
    assert!(matches!(client.try_recv(), Ok(None)));
    assert_eq!(client.stats().entities, 0);
}

#[test]
fn hiding_and_viewpoints_work_in_a_set_without_states() {
    let mut hub = TestHub::<Stateless>::new(Config::default());
    let session = hub.join();
    hub.set_interests(session, [around(0.0), around(500.0)]);
    hub.place(HERO, [500.0, 0.0]);
    hub.place(WOLF, [0.0, 0.0]);
    hub.hide(WOLF);
    hub.emit(&Hit(WOLF));
    hub.emit(&Hit(HERO));
    hub.tick();
    let received = hub.received(session);
    assert!(matches!(received[..], [Incoming::Event { event: Stateless::Hit(Hit(HERO)), .. }]));
}
