//! The async client on a byte stream and a paused clock.

use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use subs_runtime::prelude::*;
use subs_runtime::{CloseCause, Closed, ConnectError, SendError, tcp};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::time::{Instant, sleep, timeout};

use crate::script::*;

type TestClient = Client<Events, Commands>;

const SECOND: Duration = Duration::from_secs(1);
const PIPE_BYTES: usize = 2048;

struct Server(DuplexStream);

fn framed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_le_bytes(), message].concat()
}

impl Server {
    async fn send(&mut self, message: Vec<u8>) {
        self.0.write_all(&framed(&message)).await.unwrap();
    }

    /// `None` at the end of the client's stream.
    async fn next(&mut self) -> Option<Vec<u8>> {
        let len =
            timeout(100 * SECOND, self.0.read_u32_le()).await.expect("the client says nothing");
        let mut message = vec![0; len.ok()? as usize];
        self.0.read_exact(&mut message).await.unwrap();
        Some(message)
    }

    async fn rest(&mut self) -> Vec<Vec<u8>> {
        let mut messages = Vec::new();
        while let Some(message) = self.next().await {
            messages.push(message);
        }
        messages
    }

    /// Whether the client has let go of the stream, once it has nothing left to do.
    async fn is_deserted(&mut self) -> bool {
        sleep(Duration::from_millis(1)).await;
        self.0.write_all(&framed(&[200])).await.is_err()
    }
}

/// Connects to a server that has `answer` ready, as bytes on the stream.
async fn connect(builder: Builder, answer: &[u8]) -> (Result<TestClient, Closed>, Server) {
    let (near, far) = tokio::io::duplex(PIPE_BYTES);
    let mut server = Server(far);
    let (client, ()) = tokio::join!(builder.connect(tcp::link(near)), async {
        assert_eq!(server.next().await.unwrap(), HELLO);
        server.0.write_all(answer).await.unwrap();
    });
    let client = client.map_err(|error| match error {
        ConnectError::Closed(closed) => closed,
        other => panic!("unexpected {other:?}"),
    });
    (client, server)
}

async fn connected(builder: Builder) -> (TestClient, Server) {
    let (client, server) = connect(builder, &framed(&welcome(100))).await;
    (client.unwrap(), server)
}

async fn next(client: &mut TestClient) -> Result<String, Closed> {
    timeout(100 * SECOND, client.recv()).await.expect("nothing comes").map(describe)
}

#[tokio::test(start_paused = true)]
async fn it_acknowledges_and_answers_at_once_while_the_game_is_away() {
    let (client, mut server) = connected(Builder::default()).await;
    assert_eq!((client.session().get(), client.tick_rate()), (77, 30));
    let start = Instant::now();
    server.send(hit_frame(101, 1)).await;
    assert_eq!(server.next().await, Some(ack(1)));
    server.send(ping(7)).await;
    assert_eq!([server.next().await, server.next().await], [Some(pong(7)), Some(ping(1))]);
    assert_eq!(start.elapsed(), Duration::ZERO);

    sleep(Duration::from_millis(40)).await;
    server.send(pong(1)).await;
    sleep(SECOND).await;
    assert_eq!(client.stats().round_trip, Some(Duration::from_millis(40)));
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_recv_loses_nothing_wherever_the_stream_is_cut() {
    let (mut client, mut server) = connected(Builder::default()).await;
    let mut got = Vec::new();
    for byte in (0..20).flat_map(|damage| framed(&hit_frame(101, damage))) {
        // Waiting when the byte arrives, and dropped without being polled again.
        let mut waiting = pin!(client.recv());
        if let Poll::Ready(incoming) =
            waiting.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        {
            got.push(describe(incoming.unwrap()));
        }
        server.0.write_u8(byte).await.unwrap();
        sleep(Duration::from_millis(1)).await;
    }
    got.push(next(&mut client).await.unwrap());
    assert_eq!(got, (0..20).map(|damage| format!("101: Hit({damage})")).collect::<Vec<_>>());
}

#[tokio::test(start_paused = true)]
async fn a_server_that_ignores_the_missing_acks_is_held_back_and_nothing_is_lost() {
    let (mut client, mut server) = connected(Builder::default().max_inbox_bytes(1000)).await;
    let flood: Vec<u8> = (101..1101).flat_map(|tick| framed(&hit_frame(tick, 0))).collect();
    let (mut answers, mut stream) = tokio::io::split(&mut server.0);
    let mut sending = pin!(stream.write_all(&flood));
    // Longer than the silence limit, which must not count the time when the client is not reading.
    assert!(timeout(60 * SECOND, &mut sending).await.is_err());
    assert!((2000..2100).contains(&client.stats().inbox_bytes));

    let playing = async {
        for tick in 101..1101 {
            assert_eq!(next(&mut client).await, Ok(format!("{tick}: Hit(0)")));
        }
    };
    let acknowledged = async {
        let mut answer = [0; 9];
        while answer[4..] != ack(1000) {
            answers.read_exact(&mut answer).await.unwrap();
        }
    };
    let all = async { tokio::join!(sending, playing, acknowledged) };
    timeout(SECOND, all).await.unwrap().0.unwrap();
}

#[tokio::test(start_paused = true)]
async fn a_blocked_send_does_not_stop_receiving() {
    let (mut client, mut server) = connected(Builder::default().max_outbox_bytes(500)).await;
    let refusal = loop {
        sleep(Duration::from_millis(1)).await;
        if let Err(error) = client.send(&Say("x".repeat(100))) {
            break error;
        }
    };
    assert_eq!(refusal, SendError::Full);
    server.send(hit_frame(101, 1)).await;
    server.send(kick(4014, b"")).await;
    assert_eq!(next(&mut client).await.unwrap(), "101: Hit(1)");
    assert_eq!(next(&mut client).await.unwrap_err().code, CloseCode::KICKED);
}

#[tokio::test(start_paused = true)]
async fn silence_closes_it_at_the_limit_and_pings_put_that_off() {
    let (mut client, mut server) = connected(Builder::default().silence_limit(5 * SECOND)).await;
    for number in 0..3 {
        sleep(5 * SECOND - Duration::from_millis(1)).await;
        server.send(ping(number)).await;
    }
    let start = Instant::now();
    let closed = next(&mut client).await.unwrap_err();
    assert_eq!(
        (closed.code, closed.cause, start.elapsed()),
        (CloseCode::SILENT, CloseCause::Client, 5 * SECOND)
    );
    assert_eq!(server.rest().await.pop().unwrap()[..3], bye(4009));
}

#[tokio::test(start_paused = true)]
async fn an_unanswered_hello_times_out_and_ends_the_link() {
    let start = Instant::now();
    let (client, mut server) = connect(Builder::default().handshake_timeout(2 * SECOND), b"").await;
    assert_eq!(
        (client.unwrap_err().code, start.elapsed()),
        (CloseCode::HANDSHAKE_TIMEOUT, 2 * SECOND)
    );
    assert!(server.rest().await.is_empty());
    sleep(3 * SECOND).await;
    assert!(server.is_deserted().await);
}

#[tokio::test(start_paused = true)]
async fn the_handshake_has_its_whole_timeout_whatever_the_silence_limit() {
    let builder = Builder::default().silence_limit(SECOND).handshake_timeout(5 * SECOND);
    let start = Instant::now();
    let closed = connect(builder, b"").await.0.unwrap_err();
    assert_eq!((closed.code, start.elapsed()), (CloseCode::HANDSHAKE_TIMEOUT, 5 * SECOND));
}

#[tokio::test(start_paused = true)]
async fn a_refusal_or_a_stranger_fails_the_connect() {
    let (client, mut server) = connect(Builder::default(), &framed(&kick(4006, b"full"))).await;
    assert_eq!(client.unwrap_err().code, CloseCode::SERVER_FULL);
    assert!(server.rest().await.is_empty());

    let (client, _) = connect(Builder::default(), b"HTTP/1.1 400 Bad Request\r\n\r\n").await;
    assert_eq!(client.unwrap_err().code, CloseCode::MESSAGE_TOO_LARGE);

    let (client, mut server) = connect(Builder::default(), &framed(&welcome_with(0, &[]))).await;
    assert_eq!(client.unwrap_err().code, CloseCode::PROTOCOL_ERROR);
    assert_eq!(server.rest().await.pop().unwrap()[..3], bye(4002));
}

#[tokio::test(start_paused = true)]
async fn a_whole_session_in_one_write_is_read_to_its_end() {
    let session =
        [welcome(100), hit_frame(101, 1), kick(4000, b"")].map(|message| framed(&message));
    let mut client = connect(Builder::default(), &session.concat()).await.0.unwrap();
    assert_eq!(next(&mut client).await.unwrap(), "101: Hit(1)");
    for _ in 0..2 {
        assert_eq!(next(&mut client).await.unwrap_err().code, CloseCode::SHUTDOWN);
    }
}

#[tokio::test(start_paused = true)]
async fn a_kick_survives_an_acknowledgement_that_cannot_be_sent() {
    let (mut client, mut server) = connected(Builder::default()).await;
    for damage in 0..100 {
        server.send(hit_frame(101, damage)).await;
    }
    server.send(kick(4014, b"")).await;
    drop(server);
    for damage in 0..100 {
        assert_eq!(next(&mut client).await, Ok(format!("101: Hit({damage})")));
    }
    assert_eq!(next(&mut client).await.unwrap_err().code, CloseCode::KICKED);
}

#[tokio::test(start_paused = true)]
async fn an_oversized_frame_is_refused_on_its_prefix() {
    let (mut client, mut server) = connected(Builder::default()).await;
    server.0.write_u32_le(MAX_FRAME as u32 + 1).await.unwrap();
    assert_eq!(server.rest().await.pop().unwrap()[..3], bye(4010));
    assert_eq!(next(&mut client).await.unwrap_err().code, CloseCode::MESSAGE_TOO_LARGE);
}

#[tokio::test(start_paused = true)]
async fn a_malformed_event_makes_it_say_bye() {
    let (mut client, mut server) = connected(Builder::default()).await;
    server.send(frame(101, &[block(EVENTS, &[0, HIT, 1])])).await;
    let closed = next(&mut client).await.unwrap_err();
    assert!(closed.reason.contains("Hit"), "{closed}");
    assert_eq!(server.rest().await.pop().unwrap()[..3], bye(4002));
}

#[tokio::test(start_paused = true)]
async fn a_stream_that_ends_inside_a_message_is_a_failed_link() {
    let (mut client, mut server) = connected(Builder::default()).await;
    server.0.write_all(&framed(&hit_frame(101, 1))[..10]).await.unwrap();
    drop(server);
    let closed = next(&mut client).await.unwrap_err();
    assert_eq!(
        (closed.code, &*closed.reason),
        (CloseCode::LINK_FAILED, "the link ended inside a message")
    );
}

#[tokio::test(start_paused = true)]
async fn close_sends_what_waits_and_reads_to_the_end() {
    let (client, mut server) = connected(Builder::default()).await;
    client.send(&Attack(EntityId::new(1))).unwrap();
    let start = Instant::now();
    tokio::join!(client.close(), async {
        assert_eq!(server.rest().await, [vec![5, 0, 1], bye(1000)]);
        for _ in 0..PIPE_BYTES {
            server.send(hit_frame(101, 1)).await;
        }
        sleep(SECOND).await;
        server.0.shutdown().await.unwrap();
    });
    assert_eq!(start.elapsed(), SECOND);
}

#[tokio::test(start_paused = true)]
async fn close_gives_up_on_a_server_that_never_ends() {
    let (client, mut server) = connected(Builder::default().close_timeout(2 * SECOND)).await;
    let start = Instant::now();
    client.close().await;
    assert_eq!(start.elapsed(), 2 * SECOND);
    assert!(server.is_deserted().await);
}

#[tokio::test(start_paused = true)]
async fn dropping_it_says_bye_even_with_a_full_inbox() {
    let (client, mut server) = connected(Builder::default().max_inbox_bytes(0)).await;
    server.send(hit_frame(101, 1)).await;
    assert!(!server.is_deserted().await);
    client.send(&Attack(EntityId::new(1))).unwrap();
    drop(client);
    assert_eq!(server.rest().await, [vec![5, 0, 1], bye(1000)]);
    sleep(3 * SECOND).await;
    assert!(server.is_deserted().await);
}

#[test]
fn a_client_that_outlives_its_runtime_reports_the_end() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let (mut client, _server) = runtime.block_on(connected(Builder::default()));
    drop(runtime);
    assert_eq!(client.try_recv().unwrap_err().code, CloseCode::LINK_FAILED);
}
