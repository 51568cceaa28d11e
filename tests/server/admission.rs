//! The handshake: the admission hook, and the limits on sessions and on handshakes.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use subs_runtime::prelude::*;
use subs_runtime::{Acceptor, CloseCause, ConnectError, local, tcp};
use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, sleep};

use crate::harness::*;

const BANNED: CloseCode = CloseCode::game(4100);

async fn connect<Auth: Send + 'static>(
    acceptor: &Acceptor<Auth>,
    token: &str,
) -> Result<Player, ConnectError> {
    Player::builder().token(token).connect_local(acceptor.clone()).await
}

/// Its hook takes as many milliseconds as the token says.
fn slow_acceptor(hub: &Game<u64>) -> Acceptor<u64> {
    hub.acceptor_with(|applicant| async move {
        let delay = String::from_utf8(applicant.token).unwrap().parse().unwrap();
        sleep(ms(delay)).await;
        Ok(delay)
    })
}

#[tokio::test]
async fn the_hook_sees_token_and_peer_and_joined_carries_its_auth() {
    // Neither `Clone` nor `Sync`.
    struct Account(std::cell::Cell<usize>, Option<std::net::SocketAddr>);

    let mut hub = game_with_auth::<Account>(Config::default());
    let acceptor = hub.acceptor_with(|applicant| async move {
        assert_eq!(applicant.token, b"secret\0\xff");
        tokio::task::yield_now().await;
        Ok(Account(applicant.token.len().into(), applicant.peer))
    });
    let listener = tcp::listen("127.0.0.1:0", acceptor).await.unwrap();
    let mut address = None;
    let player = Player::builder()
        .token(b"secret\0\xff")
        .connect_tcp_with(listener.local_addr(), |stream| {
            address = Some(stream.local_addr().unwrap());
            async { Ok(stream) }
        })
        .await
        .unwrap();
    let Some(Input::Joined { session, auth, peer, .. }) = hub.next_input() else {
        panic!("nobody joined");
    };
    assert_eq!((session, peer), (player.session(), address));
    assert_eq!((auth.0.get(), auth.1), (8, address));
}

#[tokio::test(start_paused = true)]
async fn a_refusal_reaches_the_client_and_never_the_game() {
    let mut hub = game(Config::default());
    let acceptor = hub.acceptor_with(|_| async { Err(Refusal::new(BANNED, &"é".repeat(100))) });
    let closed = refusal(connect(&acceptor, "").await);
    assert_eq!((closed.code, closed.cause), (BANNED, CloseCause::Server));
    assert_eq!(closed.reason, "é".repeat(61));
    settle().await;
    assert_eq!(inputs(&mut hub), []);
    assert_eq!(hub.stats().failed_handshakes, 1);
}

#[tokio::test(start_paused = true)]
async fn a_slow_hook_delays_only_its_own_client() {
    let mut hub = game_with_auth::<u64>(Config::default());
    let acceptor = slow_acceptor(&hub);
    let (slow, quick) = tokio::join!(connect(&acceptor, "3000"), connect(&acceptor, "10"));
    let (slow, quick) = (slow.unwrap(), quick.unwrap());
    assert_eq!(inputs(&mut hub), [Seen::Joined(quick.session()), Seen::Joined(slow.session())]);
}

#[tokio::test(start_paused = true)]
async fn the_hook_has_until_the_handshake_timeout() {
    let mut hub = game_with_auth::<u64>(Config::default());
    let acceptor = slow_acceptor(&hub);
    let in_time = connect(&acceptor, "4999").await.unwrap();
    let closed = refusal(connect(&acceptor, "5001").await);
    assert_eq!((closed.code, closed.cause), (CloseCode::HANDSHAKE_TIMEOUT, CloseCause::Server));
    sleep(ms(1000)).await;
    assert_eq!(inputs(&mut hub), [Seen::Joined(in_time.session())]);
}

#[tokio::test(start_paused = true)]
async fn a_hook_that_panics_refuses_that_client_alone() {
    let mut hub = game(Config::default().max_handshakes(1));
    let acceptor = hub.acceptor_with(|applicant| {
        assert_ne!(applicant.token, b"at once");
        async move {
            settle().await;
            assert_ne!(applicant.token, b"later");
            Ok(())
        }
    });
    for token in ["at once", "later"] {
        let closed = refusal(connect(&acceptor, token).await);
        assert_eq!((closed.code.get(), closed.cause), (1011, CloseCause::Server));
        assert_eq!(closed.reason, "the admission hook failed");
        settle().await;
    }
    let player = connect(&acceptor, "fine").await.unwrap();
    assert_eq!(inputs(&mut hub), [Seen::Joined(player.session())]);
    assert_eq!(hub.stats().failed_handshakes, 2);
}

#[tokio::test(start_paused = true)]
async fn the_hook_is_not_asked_about_what_is_no_hello() {
    let hub = game(Config::default());
    let asked = Arc::new(AtomicUsize::new(0));
    let count = Arc::clone(&asked);
    let acceptor = hub.acceptor_with(move |_| {
        count.fetch_add(1, Relaxed);
        async { Ok(()) }
    });
    for first in [&step(0)[..], b"\x01sub", b"\x01SUBS\x01\x00", b""] {
        let mut peer = Peer::dial(&acceptor, 1024);
        peer.send(first).await;
        assert_eq!(peer.kicked().await.code, CloseCode::PROTOCOL_ERROR);
    }
    let mut browser = Peer::dial(&acceptor, 1024);
    browser.stream.write_all(b"GET / HTTP/1.1\r\n\r\n").await.unwrap();
    assert_eq!(browser.kicked().await.code, CloseCode::MESSAGE_TOO_LARGE);
    assert_eq!((asked.load(Relaxed), hub.stats().failed_handshakes), (0, 5));
}

#[tokio::test(start_paused = true)]
async fn a_hello_that_trickles_in_has_until_the_handshake_timeout() {
    for (last_byte_at, admitted) in [(4999, true), (5001, false)] {
        let hub = game(Config::default());
        let mut peer = Peer::dial(&hub.acceptor(), 1 << 16);
        let bytes = [&[7, 0, 0, 0], HELLO].concat();
        for byte in &bytes[..10] {
            peer.stream.write_u8(*byte).await.unwrap();
            sleep(ms(400)).await;
        }
        sleep(ms(last_byte_at - 4000)).await;
        peer.stream.write_u8(bytes[10]).await.unwrap();
        if admitted {
            assert_eq!(peer.recv().await.unwrap()[0], WELCOME);
        } else {
            assert_eq!(peer.kicked().await.code, CloseCode::HANDSHAKE_TIMEOUT);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_link_that_never_opens_is_dropped_at_the_handshake_timeout() {
    let hub = game(Config::default());
    let start = Instant::now();
    let opening = async {
        std::future::pending::<()>().await;
        let (link, _) = local::pair();
        io::Result::Ok(link)
    };
    hub.acceptor().serve_opening(opening).await;
    assert_eq!((start.elapsed(), hub.stats().failed_handshakes), (ms(5000), 1));
}

#[tokio::test(start_paused = true)]
async fn sessions_are_limited_until_a_left_is_taken() {
    let mut hub = game(Config::default().max_sessions(2));
    let (first, _second) = (player(&mut hub).await, player(&mut hub).await);
    assert_eq!(refusal(connect(&hub.acceptor(), "").await).code, CloseCode::SERVER_FULL);

    let gone = first.session();
    first.close().await;
    assert_eq!(refusal(connect(&hub.acceptor(), "").await).code, CloseCode::SERVER_FULL);
    assert_eq!(inputs(&mut hub), [Seen::Left(gone, CloseCode::NORMAL, CloseCause::Client)]);
    assert_ne!(player(&mut hub).await.session(), gone);
}

#[tokio::test(start_paused = true)]
async fn unfinished_handshakes_are_limited_and_sessions_do_not_count() {
    let mut hub = game(Config::default().max_handshakes(3));
    let acceptor = hub.acceptor();
    let mut mute = vec![Peer::dial(&acceptor, 1024), Peer::dial(&acceptor, 1024)];
    let _players = [player(&mut hub).await, player(&mut hub).await];

    mute.push(Peer::dial(&acceptor, 1024));
    assert_eq!(refusal(connect(&acceptor, "").await).code, CloseCode::SERVER_BUSY);
    mute.pop();
    settle().await;
    player(&mut hub).await;
}

#[tokio::test(start_paused = true)]
async fn those_being_turned_away_are_limited_too_and_keep_nobody_out() {
    let mut hub = game(Config::default().max_handshakes(2));
    let dial = || Peer::dial(&hub.acceptor(), 1024);
    let (mute, mut turned_away, mut unanswered) = ([dial(), dial()], [dial(), dial()], dial());
    for peer in &mut turned_away {
        assert_eq!(peer.recv().await.unwrap()[..3], [KICK, 0xa7, 0x0f]);
    }
    assert_eq!(unanswered.recv().await, None);
    assert_eq!(hub.stats().failed_handshakes, 1);

    drop(mute);
    settle().await;
    player(&mut hub).await;
}

#[tokio::test(start_paused = true)]
async fn a_refused_peer_that_never_leaves_is_dropped_at_the_close_timeout() {
    let mut hub = game(Config::default().max_handshakes(1));
    let mut rude = Peer::dial(&hub.acceptor(), 1024);
    rude.send(b"rubbish").await;
    sleep(ms(2999)).await;
    assert_eq!(refusal(connect(&hub.acceptor(), "").await).code, CloseCode::SERVER_BUSY);
    sleep(ms(2)).await;
    player(&mut hub).await;
}

#[tokio::test(start_paused = true)]
async fn a_hook_that_refuses_for_a_version_of_its_own_is_heard() {
    let hub = game(Config::default());
    let outdated = || Refusal::new(CloseCode::VERSION_MISMATCH, "update the game");
    let acceptor = hub.acceptor_with(move |_| async move { Err(outdated()) });
    let closed = refusal(connect(&acceptor, "").await);
    assert_eq!((closed.code, &*closed.reason), (CloseCode::VERSION_MISMATCH, "update the game"));
}

#[tokio::test]
async fn a_panic_in_the_wrapping_function_costs_only_its_connection() {
    let hub = game(Config::default());
    let calls = AtomicUsize::new(0);
    let wrap = move |stream| {
        assert_ne!(calls.fetch_add(1, Relaxed), 0, "the first call panics");
        std::future::ready(Ok(stream))
    };
    let listener = tcp::listen_with("127.0.0.1:0", hub.acceptor(), wrap).await.unwrap();
    let connect = || Player::builder().connect_tcp(listener.local_addr());
    connect().await.unwrap_err();
    connect().await.unwrap();
    assert_eq!(hub.stats().failed_handshakes, 1);
}
