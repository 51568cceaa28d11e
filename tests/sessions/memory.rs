//! What is kept for a return is bounded.

use subs_runtime::SendError;

use crate::game::*;

/// Emits a frame of about 1,000 bytes in each tick, and says how many sessions were skipped in all.
async fn fill(hub: &mut Game, ticks: u32) -> u64 {
    let mut skips = 0;
    for _ in 0..ticks {
        hub.emit(&noise(983));
        skips += hub.tick().traffic.skips;
        settle().await;
    }
    skips
}

#[tokio::test(start_paused = true)]
async fn a_session_at_its_bound_is_skipped_until_it_acknowledges() {
    let mut hub = Game::new(config().max_replay_bytes(10_000)).unwrap();
    let mut client = Manual::join(&mut hub).await;
    assert_eq!((fill(&mut hub, 10).await, fill(&mut hub, 5).await), (0, 5));
    assert!((10_000..=11_400).contains(&hub.stats().replay_bytes), "{}", hub.stats().replay_bytes);
    client.exchange().await;
    assert_eq!(fill(&mut hub, 1).await, 0);
    client.core.close();
    client.exchange().await;
    client.cut().await;
    assert_eq!(hub.stats().replay_bytes, 0);
}

#[tokio::test(start_paused = true)]
async fn past_the_bound_of_the_hub_the_longest_detached_ends_first() {
    let mut hub = Game::new(config().max_total_replay_bytes(20_000)).unwrap();
    let mut clients = Vec::new();
    for _ in 0..3 {
        clients.push(Manual::join(&mut hub).await);
    }
    fill(&mut hub, 5).await;
    for index in [1, 0] {
        clients[index].cut().await;
        assert_eq!(inputs(&mut hub), ["detached 4001"]);
    }
    fill(&mut hub, 7).await;
    assert_eq!(inputs(&mut hub), ["left 4016"]);
    assert!(hub.session_stats(clients[1].session()).is_none());
    assert!(hub.stats().replay_bytes <= 20_000);
    clients[0].reattach(&hub).await;
    assert_eq!(clients[0].heard_of_the_game(), ["noise"; 5]);
}

#[tokio::test(start_paused = true)]
async fn past_the_bound_of_the_hub_an_attached_session_has_one_frame_at_a_time() {
    let mut hub = Game::new(config().max_total_replay_bytes(0)).unwrap();
    let mut client = Manual::join(&mut hub).await;
    assert_eq!(fill(&mut hub, 3).await, 2);
    for _ in 0..10 {
        client.exchange().await;
        assert_eq!(hub.stats().replay_bytes, 0);
        assert_eq!(fill(&mut hub, 1).await, 0);
    }
    assert_eq!(inputs(&mut hub), [""; 0]);
}

#[tokio::test(start_paused = true)]
async fn a_client_keeps_twice_its_outbox_and_sends_on_as_the_server_acknowledges() {
    let mut hub = Game::new(config().max_inbound_bytes_per_second(1 << 20)).unwrap();
    let mut client = Manual::join(&mut hub).await;
    let mut accepted = 0;
    let error = loop {
        match client.core.send(&Step(accepted)) {
            Ok(()) => accepted += 1,
            Err(error) => break error,
        }
        if accepted % 100 == 0 {
            client.flush().await;
        }
    };
    assert_eq!(error, SendError::Full);
    assert!((60_000..66_500).contains(&(5 * accepted)), "{accepted}");
    client.exchange().await;
    inputs(&mut hub);
    let stats = hub.command_stats()[0];
    assert_eq!(stats.received + stats.over_rate, u64::from(accepted));
}
