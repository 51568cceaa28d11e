//! Limits on what a client sends or fails to send, each just below and just above.

use subs_runtime::prelude::*;
use subs_runtime::{CloseCause, SendError};
use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, sleep};

use crate::harness::*;

const MAX_MESSAGE: usize = 16 << 10;

/// Whether the server still answers, and has said nothing of closing.
async fn is_served(peer: &mut Peer) -> bool {
    sleep(ms(10)).await;
    peer.send(&numbered(PING, 77)).await;
    let messages = peer.take().await;
    messages.contains(&numbered(PONG, 77)) && messages.iter().all(|message| message[0] != KICK)
}

#[tokio::test(start_paused = true)]
async fn a_message_over_the_limit_is_refused_on_its_prefix() {
    for too_large in [MAX_MESSAGE as u32 + 1, u32::MAX] {
        let mut hub = game(Config::default());
        let mut peer = Peer::join(&mut hub).await;
        peer.send(&padded(PING, 0, MAX_MESSAGE)).await;
        assert!(is_served(&mut peer).await);

        let start = Instant::now();
        peer.stream.write_u32_le(too_large).await.unwrap();
        assert_eq!(peer.kicked().await.reason, "a message of over 16384 bytes");
        assert_eq!(start.elapsed(), ms(1));
        assert_eq!(
            inputs(&mut hub),
            closed_by_server(peer.session(), CloseCode::MESSAGE_TOO_LARGE)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_token_counts_towards_the_size_of_its_message() {
    let hub = game(Config::default());
    let connect = |len| Player::builder().token(vec![0; len]).connect_local(hub.acceptor());
    let room = MAX_MESSAGE - HELLO.len();
    connect(room).await.unwrap();
    assert_eq!(refusal(connect(room + 1).await).code, CloseCode::MESSAGE_TOO_LARGE);
}

#[tokio::test(start_paused = true)]
async fn a_burst_may_be_a_second_of_the_rate_and_small_messages_count_as_64_bytes() {
    for (len, allowed) in [(MAX_MESSAGE, 4), (64, 1024), (5, 1024)] {
        for count in [allowed, allowed + 1] {
            let mut hub = game(Config::default());
            let mut peer = Peer::join(&mut hub).await;
            for _ in 0..count {
                peer.send(&padded(PING, 0, len)).await;
            }
            if count == allowed {
                assert!(is_served(&mut peer).await);
            } else {
                assert_eq!(peer.kicked().await.reason, "more than 65536 bytes a second");
                assert_eq!(
                    inputs(&mut hub),
                    closed_by_server(peer.session(), CloseCode::RATE_EXCEEDED)
                );
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn the_rate_can_be_kept_up_but_not_passed() {
    for (len, served) in [(1000, true), (1010, false)] {
        let config = Config::default().max_message_bytes(2000);
        let mut hub = game(config.max_inbound_bytes_per_second(10_000));
        let mut peer = Peer::join(&mut hub).await;
        // One per cent too much has used up the burst after 90 s.
        for _ in 0..920 {
            peer.send(&padded(PING, 0, len)).await;
            sleep(ms(100)).await;
        }
        if served {
            assert!(is_served(&mut peer).await);
        } else {
            assert_eq!(peer.kicked().await.code, CloseCode::RATE_EXCEEDED);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn an_answer_is_free_only_if_it_is_new_and_bare() {
    let config = Config::default().max_message_bytes(256).max_inbound_bytes_per_second(256);
    for (len, repeated, served) in [(5, false, true), (5, true, false), (200, false, false)] {
        let mut hub = game(config.clone());
        let mut peer = Peer::join(&mut hub).await;
        for frames in 1..=20 {
            hub.emit(&Note(0));
            hub.tick();
            settle().await;
            peer.send(&padded(ACK, if repeated { 1 } else { frames }, len)).await;
        }
        if served {
            assert!(is_served(&mut peer).await);
        } else {
            assert_eq!(peer.kicked().await.code, CloseCode::RATE_EXCEEDED);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn silence_closes_a_session_at_its_limit() {
    let mut hub = game(Config::default());
    let mut peer = Peer::join(&mut hub).await;
    sleep(ms(19_999)).await;
    peer.send(&[COMMANDS]).await;
    let last_word = Instant::now();

    // Part of a message is not a word.
    sleep(ms(10_000)).await;
    peer.stream.write_all(&[9, 0, 0, 0, COMMANDS]).await.unwrap();
    assert_eq!(peer.recv().await.unwrap()[0], KICK);
    assert_eq!(last_word.elapsed(), ms(20_000));
    sleep(ms(3001)).await;
    assert_eq!(inputs(&mut hub), closed_by_server(peer.session(), CloseCode::SILENT));
}

#[tokio::test(start_paused = true)]
async fn a_silence_limit_under_a_second_spares_a_healthy_client() {
    let mut hub = game(Config::default().silence_limit(ms(100)));
    let _player = player(&mut hub).await;
    sleep(ms(5000)).await;
    assert_eq!(inputs(&mut hub), []);
}

#[tokio::test(start_paused = true)]
async fn a_client_closes_when_the_server_is_silent() {
    let hub = game(Config::default());
    let port = hub.acceptor().open(()).unwrap();
    let (mut server, stream) = tokio::io::duplex(1 << 16);
    let welcome = port.welcome();
    server.write_u32_le(welcome.len() as u32).await.unwrap();
    server.write_all(&welcome).await.unwrap();
    let mut player = Player::builder().connect(subs_runtime::tcp::link(stream)).await.unwrap();
    let start = Instant::now();
    let closed = player.recv().await.unwrap_err();
    assert_eq!((closed.code, closed.cause), (CloseCode::SILENT, CloseCause::Client));
    assert_eq!(start.elapsed(), ms(30_000));
}

#[tokio::test(start_paused = true)]
async fn a_full_outbox_refuses_a_command_until_the_link_has_taken_the_rest() {
    let mut hub = game(Config::default());
    let player = player_from(&mut hub, Player::builder().max_outbox_bytes(50)).await;
    (0..10).for_each(|number| player.send(&Step(number)).unwrap());
    assert_eq!(player.send(&Wave), Err(SendError::Full));
    settle().await;
    player.send(&Step(10)).unwrap();
    settle().await;
    assert_eq!(inputs(&mut hub), steps(player.session(), 0..11));
}

#[tokio::test(start_paused = true)]
async fn a_client_splits_its_commands_to_the_servers_message_size() {
    let mut hub = game(Config::default().max_message_bytes(205));
    let player = player(&mut hub).await;
    (0..1000).for_each(|number| player.send(&Step(number)).unwrap());
    settle().await;
    assert_eq!(inputs(&mut hub), steps(player.session(), 0..1000));
}

#[tokio::test(start_paused = true)]
async fn a_stall_earns_the_rate_for_its_length_up_to_the_silence_limit() {
    // The burst is four of these messages, and a second of the rate is four more.
    for (gaps, gap, count, served) in [
        (1, 5000, 19, true),
        (1, 5000, 21, false),
        (10, 500, 5, false),
        (10, 9000, 83, true),
        (10, 9000, 85, false),
    ] {
        let mut hub = game(Config::default());
        let mut peer = Peer::join(&mut hub).await;
        for _ in 0..gaps {
            sleep(ms(gap)).await;
            peer.send(&[COMMANDS]).await;
        }
        for _ in 0..count {
            peer.send(&padded(PING, 0, MAX_MESSAGE)).await;
        }
        if served {
            assert!(is_served(&mut peer).await);
        } else {
            assert_eq!(peer.kicked().await.code, CloseCode::RATE_EXCEEDED);
        }
    }
}
