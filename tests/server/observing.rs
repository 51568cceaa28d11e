//! What an operator sees: round-trip times, totals and the log.

use std::time::Duration;

use subs_runtime::prelude::*;
use subs_runtime::{DropCause, tcp};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::time::{Instant, advance, sleep, sleep_until};
use tracing::Level;

use crate::harness::*;

/// Passes bytes on after `delay`, with any number under way at once.
fn delay_line(
    mut from: impl AsyncRead + Send + Unpin + 'static,
    mut to: impl AsyncWrite + Send + Unpin + 'static,
    delay: Duration,
) {
    let (sender, mut receiver) = tokio::sync::mpsc::unbounded_channel();
    tokio::spawn(async move {
        let mut bytes = Vec::new();
        while let Ok(1..) = from.read_buf(&mut bytes).await {
            let _ = sender.send((Instant::now() + delay, std::mem::take(&mut bytes)));
        }
    });
    tokio::spawn(async move {
        while let Some((due, bytes)) = receiver.recv().await {
            sleep_until(due).await;
            let _ = to.write_all(&bytes).await;
        }
    });
}

#[tokio::test(start_paused = true)]
async fn both_sides_measure_the_round_trip_with_no_tick() {
    let mut hub = game(Config::default());
    let ((server, near), (far, client)) = (tokio::io::duplex(1 << 16), tokio::io::duplex(1 << 16));
    let (near, far) = (tokio::io::split(near), tokio::io::split(far));
    delay_line(near.0, far.1, ms(30));
    delay_line(far.0, near.1, ms(50));
    tokio::spawn(hub.acceptor().serve(tcp::link(server)));
    let player = Player::builder().connect(tcp::link(client)).await.unwrap();
    inputs(&mut hub);

    let times =
        || (hub.session_stats(player.session()).unwrap().round_trip, player.stats().round_trip);
    assert_eq!(times(), (None, None));
    for wait in [81, 5000] {
        sleep(ms(wait)).await;
        assert_eq!(times(), (Some(ms(80)), Some(ms(80))));
    }
}

#[tokio::test(start_paused = true)]
async fn the_round_trip_is_smoothed_and_ignores_false_answers_and_pauses() {
    let mut hub = game(Config::default());
    let mut peer = Peer::join(&mut hub).await;
    let session = peer.session();
    let time = || hub.session_stats(session).unwrap().round_trip;
    peer.send(&numbered(PONG, 2)).await;
    sleep(ms(100)).await;
    assert_eq!(time(), None);
    peer.send(&numbered(PONG, 1)).await;

    assert_eq!(peer.recv().await.unwrap(), numbered(PING, 2));
    assert_eq!(time(), Some(ms(100)));
    sleep(ms(500)).await;
    peer.send(&numbered(PONG, 2)).await;

    assert_eq!(peer.recv().await.unwrap(), numbered(PING, 3));
    assert_eq!(time(), Some(ms(200)));
    advance(ms(15_000)).await;
    peer.send(&numbered(PONG, 3)).await;
    settle().await;
    assert_eq!(time(), Some(ms(200)));

    assert_eq!(peer.recv().await.unwrap(), numbered(PING, 4));
    sleep(ms(600)).await;
    peer.send(&numbered(PONG, 4)).await;
    settle().await;
    assert_eq!(time(), Some(ms(300)));
}

#[tokio::test(start_paused = true)]
async fn totals_agree_for_the_hub_each_session_each_type_and_the_client() {
    let mut hub = game(Config::default());
    let (mut healthy, slow) = (player(&mut hub).await, Peer::join(&mut hub).await);
    hub.emit(&Note(0));
    hub.tick();
    sleep(ms(1001)).await;
    for number in 0..10 {
        hub.emit(&Note(number));
        hub.emit(&Receipt(number));
        hub.emit(&Pose(number));
        hub.emit(&blob(2001));
        hub.tick();
        heard_by(&mut healthy).await;
    }

    let by_type: Vec<_> = (hub.event_stats()[..4].iter())
        .map(|of| (of.name, of.emitted, of.dropped, of.delivered, of.bytes, of.lost))
        .collect();
    let expected = [
        ("Note", 11, 0, 12, 60, 2),
        ("Receipt", 10, 0, 10, 50, 0),
        ("Pose", 10, 0, 10, 50, 10),
        ("Blob", 10, 10, 0, 0, 0),
    ];
    assert_eq!(by_type, expected);
    let [drops] = hub.drop_stats() else { panic!("{:?}", hub.drop_stats()) };
    assert!(matches!(drops.cause, DropCause::Unfit { field: "bytes", .. }));

    let (sent, got) = (hub.session_stats(healthy.session()).unwrap().traffic, healthy.stats());
    assert_eq!(
        (sent.routed, sent.delivered, sent.snapshots_delivered, sent.skips),
        (21, 21, 10, 0)
    );
    assert_eq!((got.events + got.snapshots, got.frames, got.bytes), (31, sent.frames, sent.bytes));

    let stats = hub.session_stats(slow.session()).unwrap();
    let held = stats.traffic;
    assert_eq!((held.routed, held.delivered, held.lost, stats.waiting), (21, 1, 2, 18));
    assert_eq!((held.skips, held.snapshots_cut), (10, 10));

    let gone = slow.session();
    drop(slow);
    settle().await;
    let Some(Input::Left { stats, .. }) = hub.next_input() else { panic!("nobody left") };
    assert_eq!((stats.traffic.abandoned, stats.waiting), (18, 0));
    assert_eq!(hub.session_stats(gone), None);

    let all = hub.stats();
    assert_eq!((all.sessions, all.emitted, all.dropped), (1, 41, 10));
    let traffic = all.traffic;
    assert_eq!(
        (traffic.routed, traffic.delivered, traffic.lost, traffic.abandoned),
        (42, 22, 2, 18)
    );
    assert_eq!(traffic.bytes, sent.bytes + held.bytes);
}

#[test]
fn the_games_mistakes_are_logged_once_a_second_with_exact_counts() {
    let log = Log::capture();
    let mut hub = game(Config::default());
    for tick in 0..200 {
        if tick < 45 {
            hub.emit(&blob(2001));
            hub.emit(&blob(2001));
            hub.place(EntityId::new(1), [f32::NAN, 0.0]);
        }
        hub.tick();
    }
    let lines = log.take(Level::TRACE);
    assert_eq!(lines.len(), 6, "{lines:#?}");
    for (lines, ticks) in lines.chunks(2).zip([1, 30, 14]) {
        let dropped =
            format!("WARN events dropped event=\"Blob\" count={} cause=field `bytes`", 2 * ticks);
        assert!(lines[0].starts_with(&dropped), "{lines:#?}");
        assert!(
            lines[1].starts_with("WARN calls ignored")
                && lines[1].ends_with(&format!("count={ticks}"))
        );
    }
}

#[tokio::test(start_paused = true)]
async fn peers_cannot_flood_the_log() {
    let log = Log::capture();
    let mut hub = game(Config::default());
    let chatter = player(&mut hub).await;
    for _ in 0..100 {
        let mut rude = Peer::join(&mut hub).await;
        rude.send(b"rubbish").await;
        rude.kicked().await;
        let mut stranger = Peer::dial(&hub.acceptor(), 1024);
        stranger.send(b"rubbish").await;
        stranger.kicked().await;
        chatter.send(&Wave).unwrap();
        settle().await;
        inputs(&mut hub);
    }
    for _ in 0..100 {
        hub.tick();
    }
    let expected = [
        "INFO handshakes failed code=4002 count=100",
        "INFO sessions closed by the server code=4002 count=100",
        "INFO commands dropped for their rate command=\"Wave\" count=98",
    ];
    assert_eq!(log.take(Level::INFO), expected);
}

#[tokio::test(start_paused = true)]
async fn a_peers_text_stays_escaped_and_its_token_stays_out() {
    const FORGERY: &str = "bye\nERROR \u{1b}[31m\"forged\"";
    const ESCAPED: &str = r#""bye\nERROR \u{1b}[31m\"forged\"""#;
    let log = Log::capture();
    let mut hub = game(Config::default());

    let mut peer = Peer::join(&mut hub).await;
    peer.send(&[&[BYE, 0xe8, 3], FORGERY.as_bytes()].concat()).await;
    drop(peer);
    settle().await;
    assert!(matches!(hub.next_input(), Some(Input::Left { reason, .. }) if reason == FORGERY));

    let echoing = hub.acceptor_with(|applicant| async move {
        tracing::debug!(?applicant);
        Err(Refusal::new(CloseCode::UNAUTHORIZED, FORGERY))
    });
    let closed = refusal(Player::builder().token([211; 8]).connect_local(echoing).await);
    assert!(closed.to_string().ends_with(ESCAPED));

    let opening = async {
        let (link, _) = subs_runtime::local::pair();
        Err(std::io::Error::other(FORGERY)).map(|()| link)
    };
    hub.acceptor().serve_opening(opening).await;

    let lines = log.take(Level::TRACE);
    assert_eq!(lines.iter().filter(|line| line.contains(ESCAPED)).count(), 3, "{lines:#?}");
    assert!(!lines.concat().contains(char::is_control) && !lines.concat().contains("211"));
}
