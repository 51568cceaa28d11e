//! The HTTP exchange that opens a WebSocket, byte by byte.

use subs_runtime::link::{LinkReceiver, LinkSender};
use subs_runtime::{Origins, websocket};
use tokio::io::{AsyncReadExt, AsyncWriteExt, duplex};
use tokio::net::TcpStream;

use crate::game::*;

const REQUEST: &str = "GET /play HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n\
    Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Protocol: subs\r\n\
    Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n";

fn with_headers(headers: &str) -> String {
    REQUEST.replace("Host:", &format!("{headers}Host:"))
}

/// The request, made `len` bytes long by a cookie.
fn padded(len: usize) -> String {
    let padding = len - with_headers("Cookie: \r\n").len();
    with_headers(&format!("Cookie: {}\r\n", "x".repeat(padding)))
}

/// The head and the body of a listener's answer, which must end the connection.
async fn refusal(request: &str, then_hang_up: bool) -> (String, String) {
    let hub = game();
    let listener = websocket::listen("127.0.0.1:0", hub.acceptor(), Origins::default());
    let listener = listener.await.unwrap();
    let mut stream = TcpStream::connect(listener.local_addr()).await.unwrap();
    stream.write_all(request.as_bytes()).await.unwrap();
    if then_hang_up {
        stream.shutdown().await.unwrap();
    }
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await.unwrap();
    drop(stream);
    until(|| (hub.stats().failed_handshakes == 1).then_some(())).await;
    let (head, body) = answer.split_once("\r\n\r\n").expect("an HTTP response");
    assert!(head.contains(&format!("content-length: {}", body.len())), "{answer}");
    (head.into(), body.into())
}

#[tokio::test]
async fn a_malformed_request_gets_400_and_the_cause() {
    for (request, cause) in [
        ("GET / HTTP/1.1\r\nHost: localhost\r\n\r\n".into(), "Connection: upgrade"),
        (REQUEST.replace("GET", "POST") + &"body".repeat(10_000), "only GET"),
        (REQUEST.replace("HTTP/1.1", "HTTP/1.0"), "1.1 or higher"),
        (REQUEST.replace("websocket", "h2c"), "Upgrade: websocket"),
        (REQUEST.replace("Sec-WebSocket-Version", "Other"), "Sec-WebSocket-Version"),
        (REQUEST.replace("Sec-WebSocket-Key", "Other"), "Sec-WebSocket-Key"),
        (REQUEST.replace("==", ""), "Sec-WebSocket-Key"),
        (with_headers("no colon\r\n"), "header name"),
        (with_headers(&"A: b\r\n".repeat(200)), "Too many headers"),
        (padded((64 << 10) + 1), "over 64 KiB"),
        ("\r\n\r\n".into(), "empty"),
        ("\x08\0\0\0\x01subs\x01\0".into(), "invalid token"),
    ] {
        let (head, body) = refusal(&request, false).await;
        assert!(head.starts_with("HTTP/1.1 400 ") && body.contains(cause), "{head}\n{body}");
    }
}

#[tokio::test]
async fn a_request_that_is_cut_short_gets_400() {
    let (head, body) = refusal(&REQUEST[..40], true).await;
    assert!(head.starts_with("HTTP/1.1 400 ") && body.contains("ended"), "{head}\n{body}");
}

#[tokio::test]
async fn another_version_gets_426_and_the_one_to_use() {
    let (head, _) = refusal(&REQUEST.replace("Version: 13", "Version: 8"), false).await;
    assert!(head.starts_with("HTTP/1.1 426 "), "{head}");
    for header in ["sec-websocket-version: 13", "upgrade: websocket", "connection: upgrade"] {
        assert!(head.lines().any(|line| line == header), "{head}");
    }
}

#[tokio::test]
async fn a_request_is_accepted_in_pieces_of_any_size() {
    // A masked binary frame, right behind the request.
    let frame = [0x82, 0x81, 0, 0, 0, 0, 7];
    for request in [REQUEST.into(), REQUEST.replace('\r', ""), padded(64 << 10)] {
        for piece in [1, 2, 3, 1000, 100_000] {
            let (near, far) = duplex(piece);
            let (mut reader, mut writer) = tokio::io::split(far);
            let bytes = [request.as_bytes(), &frame].concat();
            let serving = async {
                let mut link = websocket::accept(near, Origins::default()).await?;
                assert_eq!(link.receiver.recv(1).await.unwrap(), [7]);
                Ok(())
            };
            let mut answer = String::new();
            tokio::try_join!(serving, writer.write_all(&bytes), reader.read_to_string(&mut answer))
                .unwrap();
            assert!(answer.starts_with("HTTP/1.1 101 "), "{answer}");
            // The example of RFC 6455, 1.3.
            assert!(answer.contains("s3pPLMBiTxaQ9kYGzzhZRbK+xOo="), "{answer}");
        }
    }
}

#[tokio::test]
async fn a_response_is_accepted_in_pieces_of_any_size() {
    for piece in [1, 2, 3, 1000] {
        let (near, far) = duplex(piece);
        let serving = async {
            let mut link = websocket::accept(near, Origins::default()).await.unwrap();
            link.sender.send(&[7]).await.unwrap();
            link
        };
        let joining = async {
            let mut link = websocket::open(far, "ws://localhost".into()).await.unwrap();
            assert_eq!(link.receiver.recv(1).await.unwrap(), [7]);
        };
        tokio::join!(serving, joining);
    }
}

#[tokio::test]
async fn the_client_says_what_is_wrong_with_a_response() {
    let wrong_key = "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\n\
        Upgrade: websocket\r\nSec-WebSocket-Accept: wrong\r\n\r\n";
    for (response, cause) in [
        ("HTTP/1.1 403 Forbidden\r\n\r\n", "403"),
        (wrong_key, "Sec-WebSocket-Accept"),
        ("SSH-2.0\r\n", "HTTP version"),
        ("HTTP/1.1 10", "ended"),
    ] {
        let (near, mut far) = duplex(1000);
        far.write_all(response.as_bytes()).await.unwrap();
        far.shutdown().await.unwrap();
        let Err(error) = websocket::open(near, "ws://localhost".into()).await else {
            panic!("{response:?} was accepted");
        };
        assert!(error.to_string().contains(cause), "{error}");
    }
}
