//! When the server asks for an `ACK`.

use subs_runtime::prelude::*;
use tokio::time::sleep;

use crate::harness::*;

async fn join(hub: &mut Game, minor: u8) -> Peer {
    let mut peer = Peer::dial(&hub.acceptor(), 1 << 20);
    peer.send(&[b"\x01subs\x01", &[minor][..]].concat()).await;
    peer.take().await;
    assert_eq!(inputs(hub), [Seen::Joined(peer.session())]);
    peer
}

/// Plays ticks of 33 ms with one `Note` each, answers all that asks, and gives the kinds sent.
async fn stream(hub: &mut Game, peer: &mut Peer, ticks: u32) -> Vec<u8> {
    let mut kinds = Vec::new();
    for number in 0..ticks {
        hub.emit(&Note(number));
        assert_eq!(hub.tick().traffic.skips, 0);
        for message in peer.take().await {
            if let TICK | ACK_REQUEST = message[0] {
                peer.acknowledge().await;
            }
            kinds.push(message[0]);
        }
        sleep(ms(32)).await;
    }
    kinds
}

fn count(kinds: &[u8], kind: u8) -> usize {
    kinds.iter().filter(|&&sent| sent == kind).count()
}

#[tokio::test(start_paused = true)]
async fn a_stream_of_frames_asks_about_five_times_a_second() {
    let mut hub = game(Config::default());
    let mut peer = join(&mut hub, 1).await;
    let kinds = stream(&mut hub, &mut peer, 300).await;
    assert!((40..=51).contains(&count(&kinds, TICK)), "{}", count(&kinds, TICK));
    assert_eq!(count(&kinds, TICK) + count(&kinds, QUIET_TICK), 300);
    assert_eq!(count(&kinds, ACK_REQUEST), 0);
    assert_eq!(peer.heard(), notes(0..300));
}

#[tokio::test(start_paused = true)]
async fn streams_that_start_together_ask_by_turns() {
    let mut hub = game(Config::default());
    let mut peers = Vec::new();
    for _ in 0..8 {
        peers.push(join(&mut hub, 1).await);
    }
    sleep(ms(500)).await;
    let mut asking = [0; 40];
    for (number, asking) in (0..).zip(&mut asking) {
        hub.emit(&Note(number));
        hub.tick();
        for peer in &mut peers {
            if peer.take().await.iter().any(|message| message[0] == TICK) {
                peer.acknowledge().await;
                *asking += 1;
            }
        }
        sleep(ms(25)).await;
    }
    assert_eq!(asking[0], 8);
    assert!(asking[1..].iter().all(|&sessions| sessions <= 3), "{asking:?}");
    assert!(asking.iter().sum::<u32>() >= 8 * 5, "{asking:?}");
}

#[tokio::test(start_paused = true)]
async fn a_client_of_version_1_0_is_asked_by_every_frame() {
    let mut hub = game(Config::default());
    let mut peer = join(&mut hub, 0).await;
    let mut kinds = stream(&mut hub, &mut peer, 60).await;
    sleep(ms(2000)).await;
    kinds.extend(peer.take().await.iter().map(|message| message[0]));
    kinds.retain(|&kind| kind != PING);
    assert_eq!(kinds, [TICK; 60]);
}

#[tokio::test(start_paused = true)]
async fn the_last_frames_of_a_stream_are_asked_about_and_then_held_to_the_lag_limit() {
    for (answers, skips) in [(true, 0), (false, 1)] {
        let mut hub = game(Config::default());
        let mut peer = join(&mut hub, 1).await;
        assert_eq!(stream(&mut hub, &mut peer, 3).await, [TICK, QUIET_TICK, QUIET_TICK]);
        sleep(ms(250)).await;
        assert_eq!(peer.take().await, [[ACK_REQUEST]]);
        if answers {
            peer.acknowledge().await;
        }
        sleep(ms(700)).await;
        hub.emit(&Note(3));
        assert_eq!(hub.tick().traffic.skips, skips);
    }
}

#[tokio::test(start_paused = true)]
async fn a_real_client_answers_a_request_and_is_not_skipped() {
    let mut hub = game(Config::default());
    let mut player = player(&mut hub).await;
    for (number, pause) in (0..40).zip([10, 10, 1500, 33].into_iter().cycle()) {
        hub.emit(&Note(number));
        assert_eq!(hub.tick().traffic.skips, 0);
        sleep(ms(pause)).await;
    }
    assert_eq!(heard_by(&mut player).await, notes(0..40));
}
