//! What is particular to the WebSocket link, seen mostly by a plain WebSocket client.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use subs_runtime::link::{LinkReceiver, LinkSender, Listener, RecvError};
use subs_runtime::{CloseCause, CloseCode, Config, ConnectError, Origins, websocket};
use subs_tests::links::Tls;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::handshake::server::{
    Callback, ErrorResponse, Request, Response,
};
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::protocol::frame::Frame;
use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};
use tokio_tungstenite::tungstenite::{ClientRequestBuilder, Error, Message};
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async};

use crate::game::*;

type Plain = WebSocketStream<MaybeTlsStream<TcpStream>>;

async fn listen(hub: &Game, origins: Origins) -> (Listener, String) {
    let listener = websocket::listen("127.0.0.1:0", hub.acceptor(), origins).await;
    let listener = listener.unwrap();
    let url = format!("ws://{}", listener.local_addr());
    (listener, url)
}

async fn ask(url: &str, origin: Option<&str>, subprotocols: &str) -> Result<Plain, Error> {
    let mut request = ClientRequestBuilder::new(url.parse().unwrap());
    if let Some(origin) = origin {
        request = request.with_header("Origin", origin);
    }
    if !subprotocols.is_empty() {
        request = request.with_sub_protocol(subprotocols);
    }
    connect_async(request).await.map(|(socket, _)| socket)
}

pub(crate) async fn status(url: &str, origin: Option<&str>, subprotocols: &str) -> u16 {
    match ask(url, origin, subprotocols).await {
        Ok(_) => 101,
        Err(Error::Http(response)) => response.status().as_u16(),
        Err(error) => panic!("{error}"),
    }
}

async fn plain(hub: &Game) -> Plain {
    let (_listener, url) = listen(hub, Origins::default()).await;
    ask(&url, None, "subs").await.unwrap()
}

async fn welcomed(hub: &mut Game) -> (Plain, subs_runtime::SessionId) {
    let mut socket = plain(hub).await;
    socket.send(Message::binary(HELLO)).await.unwrap();
    assert_eq!(socket.next().await.unwrap().unwrap().into_data()[0], WELCOME);
    (socket, joined(hub).await)
}

/// The body of the `KICK`, if one came, and the close frame's code and reason.
async fn ending(
    mut socket: WebSocketStream<impl AsyncRead + AsyncWrite + Unpin>,
) -> (Option<Vec<u8>>, u16, String) {
    let mut kick = None;
    loop {
        match socket.next().await.unwrap().unwrap() {
            Message::Binary(message) if message[0] == KICK => kick = Some(message[1..].to_vec()),
            Message::Close(Some(frame)) => {
                return (kick, frame.code.into(), frame.reason.to_string());
            }
            _ => {}
        }
    }
}

#[tokio::test]
async fn a_session_outlives_its_listener() {
    let mut hub = game();
    let (listener, url) = listen(&hub, Origins::default()).await;
    let client = player().connect_websocket(&url).await.unwrap();
    drop(listener);
    assert_eq!(play(&mut hub, client).await, 0);
}

#[tokio::test]
async fn a_game_is_played_over_wss() {
    let (mut hub, tls) = (game(), Tls::self_signed());
    let server = tls.clone();
    let wrap = move |stream| server.accept(stream);
    let listener = websocket::listen_with("127.0.0.1:0", hub.acceptor(), Origins::default(), wrap);
    let listener = listener.await.unwrap();
    let url = format!("wss://{}", listener.local_addr());
    assert!(unreachable(player().connect_websocket(&url).await).contains("needs TLS"));
    let client = player().connect_websocket_with(&url, |stream| tls.connect(stream));
    play(&mut hub, client.await.unwrap()).await;
}

#[tokio::test]
async fn a_url_of_another_kind_is_refused() {
    for (url, problem) in [("http://127.0.0.1:0", "ws:// or wss://"), ("", "not a URL")] {
        assert!(unreachable(player().connect_websocket(url).await).contains(problem));
    }
}

#[tokio::test]
async fn only_allowed_pages_get_in() {
    let hub = game();
    let listed = Origins::only(["HTTPS://Game.example:443/", "tauri://localhost"]).unwrap();
    let servers = [
        listen(&hub, Origins::default()).await,
        listen(&hub, listed).await,
        listen(&hub, Origins::any()).await,
    ];
    for (origin, expected) in [
        (None, [101, 101, 101]),
        (Some("http://localhost:5173"), [101, 403, 101]),
        (Some("http://127.0.0.1"), [101, 403, 101]),
        (Some("http://[::1]:8080"), [101, 403, 101]),
        (Some("tauri://localhost"), [101, 101, 101]),
        (Some("https://game.example"), [403, 101, 101]),
        (Some("http://game.example"), [403, 403, 101]),
        (Some("https://game.example:8443"), [403, 403, 101]),
        (Some("https://game.example.else.example"), [403, 403, 101]),
        (Some("http://localhost.else.example"), [403, 403, 101]),
        (Some("null"), [403, 403, 101]),
    ] {
        for ((_, url), expected) in servers.iter().zip(expected) {
            assert_eq!(status(url, origin, "subs").await, expected, "{origin:?}");
        }
    }
}

#[test]
fn what_could_never_match_is_no_origin() {
    for text in [
        "game.example",
        "localhost:8080",
        "https://game.example/play",
        "https://*.game.example",
        "https://me@game.example",
        "*",
    ] {
        let error = Origins::only([text]).unwrap_err();
        assert!(error.to_string().contains(text));
    }
}

#[tokio::test]
async fn the_subprotocol_must_be_offered() {
    let hub = game();
    let (_listener, url) = listen(&hub, Origins::default()).await;
    for (offer, expected) in [("", 400), ("subs2", 400), ("subs", 101), ("chat, subs", 101)] {
        assert_eq!(status(&url, None, offer).await, expected, "{offer:?}");
    }
}

#[tokio::test]
async fn the_close_frame_repeats_the_kick() {
    let mut hub = game();
    let (socket, session) = welcomed(&mut hub).await;
    hub.kick(session, CloseCode::game(4100), &"é".repeat(100));
    hub.tick();
    let reason = "é".repeat(61);
    let kick = [&4100_u16.to_le_bytes(), reason.as_bytes()].concat();
    assert_eq!(ending(socket).await, (Some(kick), 4100, reason));
}

#[tokio::test]
async fn another_major_version_gets_only_a_close_frame() {
    let hub = game();
    let mut socket = plain(&hub).await;
    let hello = Message::binary(&b"\x01subs\x02\x00"[..]);
    socket.send(hello).await.unwrap();
    let (kick, code, _) = ending(socket).await;
    assert_eq!((kick, code), (None, 4003));
}

#[tokio::test]
async fn a_text_message_ends_the_session() {
    let mut hub = game();
    let (mut socket, _) = welcomed(&mut hub).await;
    socket.send(Message::text("hello")).await.unwrap();
    let (kick, code, reason) = ending(socket).await;
    assert_eq!((&kick.unwrap()[..2], code), (&4002_u16.to_le_bytes()[..], 4002));
    assert_eq!(left(&mut hub).await.0, CloseCode::PROTOCOL_ERROR);
    assert!(reason.contains("text message"), "{reason}");
}

#[tokio::test]
async fn a_frame_violation_gets_the_close_code_of_rfc_6455() {
    let masked = |first, payload: &[u8]| {
        [&[first, 0x80 | payload.len() as u8, 0, 0, 0, 0], payload].concat()
    };
    for (what, frames, expected) in [
        ("no mask", vec![0x82, 0], 1002),
        ("a reserved bit", masked(0xc2, &[]), 1002),
        ("a reserved data opcode", masked(0x83, &[]), 1002),
        ("a reserved control opcode", masked(0x8b, &[]), 1002),
        ("a fragmented ping", masked(0x09, &[]), 1002),
        ("a long ping", [&[0x89, 0xfe, 0, 126][..], &[0; 130]].concat(), 1002),
        ("a stray continuation", masked(0x80, &[]), 1002),
        ("a message inside another", [masked(0x02, &[]), masked(0x82, &[])].concat(), 1002),
        ("half a close code", masked(0x88, &[3]), 1002),
        ("a close reason that is not UTF-8", masked(0x88, &[3, 0xe8, 0xff]), 1007),
        ("text that is not UTF-8", masked(0x81, &[0xff]), 1007),
    ] {
        for is_welcomed in [false, true] {
            let mut hub = game();
            let mut socket =
                if is_welcomed { welcomed(&mut hub).await.0 } else { plain(&hub).await };
            socket.get_mut().write_all(&frames).await.unwrap();
            let (kick, code, _) = ending(socket).await;
            assert_eq!(
                (&kick.unwrap()[..2], code),
                (&4002_u16.to_le_bytes()[..], expected),
                "{what}"
            );
            if is_welcomed {
                assert_eq!(left(&mut hub).await.0, CloseCode::PROTOCOL_ERROR, "{what}");
            }
        }
    }
}

#[tokio::test]
async fn a_connection_that_just_ends_is_no_violation() {
    let mut hub = game();
    let (mut socket, _) = welcomed(&mut hub).await;
    socket.get_mut().shutdown().await.unwrap();
    assert_eq!(left(&mut hub).await.0, CloseCode::LINK_FAILED);
}

#[tokio::test]
async fn the_client_closes_with_1002_on_a_masked_frame() {
    let (near, far) = tokio::io::duplex(1 << 20);
    let accepting = tokio_tungstenite::accept_hdr_async(far, OfferSubs);
    let (link, socket) = tokio::join!(websocket::open(near, "ws://localhost".into()), accepting);
    let mut socket = socket.unwrap();
    socket.get_mut().write_all(&[0x82, 0x80, 0, 0, 0, 0]).await.unwrap();
    let Err(ConnectError::Closed(closed)) = player().connect(link.unwrap()).await else {
        panic!("it was not closed");
    };
    assert_eq!(closed.code, CloseCode::PROTOCOL_ERROR);
    assert_eq!(ending(socket).await.1, 1002);
}

struct OfferSubs;

impl Callback for OfferSubs {
    fn on_request(self, request: &Request, _: Response) -> Result<Response, ErrorResponse> {
        Ok(websocket::respond(request, &Origins::any()).unwrap())
    }
}

#[tokio::test]
async fn a_close_frame_is_echoed() {
    let mut hub = game();
    let (mut socket, _) = welcomed(&mut hub).await;
    let frame = tokio_tungstenite::tungstenite::protocol::CloseFrame {
        code: 1001.into(),
        reason: "tab closed".into(),
    };
    socket.close(Some(frame)).await.unwrap();
    assert_eq!(ending(socket).await, (None, 1001, "tab closed".into()));
    assert_eq!(left(&mut hub).await.1, CloseCause::Link);
}

#[tokio::test]
async fn a_ping_frame_is_answered() {
    let hub = game();
    let mut socket = plain(&hub).await;
    socket.send(Message::Ping("there?".into())).await.unwrap();
    let answer = socket.next().await.unwrap().unwrap();
    assert_eq!(answer, Message::Pong("there?".into()));
}

#[tokio::test]
async fn a_flood_of_ping_frames_ends_the_session() {
    let mut hub = game();
    let (mut socket, _) = welcomed(&mut hub).await;
    for _ in 0..300 {
        socket.feed(Message::Ping(vec![0; 125].into())).await.unwrap();
    }
    socket.flush().await.unwrap();
    assert_eq!(ending(socket).await.1, 4010);
}

#[tokio::test]
async fn an_oversized_message_is_refused_on_its_header() {
    let mut hub = game();
    let (mut socket, _) = welcomed(&mut hub).await;
    // A masked binary frame of 16,385 bytes, none of which follow.
    let header = [0x82, 0xfe, 0x40, 0x01, 0, 0, 0, 0];
    socket.get_mut().write_all(&header).await.unwrap();
    assert_eq!(ending(socket).await.1, 4010);
}

#[tokio::test]
async fn fragments_count_together() {
    for (len, fits) in [(16 << 10, true), ((16 << 10) + 1, false)] {
        let hub = game();
        let mut socket = plain(&hub).await;
        let token = vec![0; len - HELLO.len()];
        let first = Frame::message(HELLO, OpCode::Data(Data::Binary), false);
        let last = Frame::message(token, OpCode::Data(Data::Continue), true);
        socket.send(Message::Frame(first)).await.unwrap();
        socket.send(Message::Frame(last)).await.unwrap();
        let kind = socket.next().await.unwrap().unwrap().into_data()[0];
        assert_eq!(kind, if fits { WELCOME } else { KICK });
    }
}

#[tokio::test]
async fn an_unfinished_request_counts_as_a_handshake() {
    let patient = Config::default().handshake_timeout(Duration::from_secs(60));
    let hub = Game::new(patient.max_handshakes(1)).unwrap();
    let (listener, url) = listen(&hub, Origins::default()).await;
    let _silent = TcpStream::connect(listener.local_addr()).await.unwrap();
    let error = player().connect_websocket(&url).await.unwrap_err();
    assert!(error.to_string().contains("4007"), "{error}");
}

#[tokio::test]
async fn an_unfinished_request_runs_out_of_time() {
    let hub = Game::new(Config::default().handshake_timeout(Duration::from_millis(20))).unwrap();
    let (listener, _) = listen(&hub, Origins::default()).await;
    let mut silent = TcpStream::connect(listener.local_addr()).await.unwrap();
    assert_eq!(silent.read(&mut [0]).await.unwrap(), 0);
    until(|| (hub.stats().failed_handshakes == 1).then_some(())).await;
}

/// A link, and a plain WebSocket at its other end.
async fn in_memory()
-> (subs_runtime::link::Link<impl LinkSender, impl LinkReceiver>, WebSocketStream<DuplexStream>) {
    let (near, far) = tokio::io::duplex(1 << 20);
    (websocket::link(near), WebSocketStream::from_raw_socket(far, Role::Client, None).await)
}

#[tokio::test(start_paused = true)]
async fn control_frames_between_messages_are_bounded_over_time() {
    for (interval, survives) in [(200, true), (10, false)] {
        let (mut link, mut socket) = in_memory().await;
        let mut outcome = Ok(());
        for _ in 0..500 {
            socket.feed(Message::Pong(vec![0; 125].into())).await.unwrap();
            socket.send(Message::binary(vec![5])).await.unwrap();
            outcome = link.receiver.recv(1000).await.map(drop);
            if outcome.is_err() {
                break;
            }
            tokio::time::sleep(Duration::from_millis(interval)).await;
        }
        assert!(
            matches!((&outcome, survives), (Ok(()), true) | (Err(RecvError::TooLarge), false)),
            "{outcome:?}"
        );
    }
}

#[tokio::test]
async fn the_client_answers_a_text_message_with_a_bye() {
    let (link, mut socket) = in_memory().await;
    socket.send(Message::text("hello")).await.unwrap();
    player().connect(link).await.unwrap_err();
    assert_eq!(socket.next().await.unwrap().unwrap().into_data(), &b"\x01subs\x01\x01"[..]);
    let bye = socket.next().await.unwrap().unwrap().into_data();
    assert_eq!(bye[..3], [10, 0xa2, 0x0f]);
}

#[tokio::test]
async fn the_client_takes_only_a_version_mismatch_from_a_close_frame() {
    for (code, expected) in [(4003, 4003), (4005, 4001)] {
        let (link, mut socket) = in_memory().await;
        let frame = tokio_tungstenite::tungstenite::protocol::CloseFrame {
            code: code.into(),
            reason: "".into(),
        };
        socket.close(Some(frame)).await.unwrap();
        let Err(ConnectError::Closed(closed)) = player().connect(link).await else {
            panic!("it was not closed");
        };
        assert_eq!(closed.code.get(), expected);
    }
}
