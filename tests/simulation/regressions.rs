//! What the simulation has found, without a seed: those mean something else after any change.

use std::time::Duration;

use subs_runtime::prelude::*;
use tokio::time::sleep;

use crate::events::{Commands, Events, Notice, Order};
use crate::player::GameClient;

const STEP: Duration = Duration::from_millis(100);

type GameHub = Hub<Events, Commands>;

/// A hub whose game has stood still for 10 s, while its client sent at half the inbound rate.
async fn after_a_pause() -> (GameHub, GameClient) {
    let config = Config::default().max_message_bytes(256).max_inbound_bytes_per_second(1280);
    let mut hub = GameHub::new(config).unwrap();
    let client = GameClient::builder().connect_local(hub.acceptor()).await.unwrap();
    assert!(matches!(hub.next_input(), Some(Input::Joined { .. })));
    for serial in 0..100 {
        client.send(&Order { serial, wants_answer: false, padding: vec![0; 50] }).unwrap();
        sleep(STEP).await;
    }
    (hub, client)
}

/// Plays on for a second, and checks that the session is still there and all its commands came.
async fn resume(hub: &mut GameHub) {
    let mut orders = 0;
    for _ in 0..10 {
        while let Some(input) = hub.next_input() {
            assert!(matches!(input, Input::Command { .. }), "{input:?}");
            orders += 1;
        }
        hub.tick();
        sleep(STEP).await;
    }
    assert_eq!(orders, 100);
}

#[tokio::test(start_paused = true)]
async fn commands_that_pile_up_in_a_pause_are_not_a_flood() {
    let (mut hub, _client) = after_a_pause().await;
    resume(&mut hub).await;
}

#[tokio::test(start_paused = true)]
async fn an_acknowledgement_behind_unread_commands_is_not_a_stall() {
    let (mut hub, _client) = after_a_pause().await;
    hub.emit(&Notice { serial: 0 });
    hub.tick();
    sleep(150 * STEP).await;
    for serial in 1..=450 {
        hub.emit(&Notice { serial });
        hub.tick();
    }
    resume(&mut hub).await;
}
