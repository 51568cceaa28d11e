//! Messages on streams that take only a few bytes at a time, or no vectored writes.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use subs_runtime::link::{LinkReceiver, LinkSender};
use subs_runtime::tcp;
use tokio::io::AsyncWrite;

/// Around each size at which a header, or the way to write it, changes.
const LENGTHS: [usize; 14] = [1, 2, 3, 5, 125, 126, 127, 1019, 1020, 1021, 1025, 65_535, 65_536, 7];

fn message(len: usize) -> Vec<u8> {
    (0..len).map(|index| (index % 251) as u8).collect()
}

#[tokio::test]
async fn a_prefix_may_be_cut_anywhere() {
    for pipe_bytes in [1, 3, 5, 1024] {
        let (near, far) = tokio::io::duplex(pipe_bytes);
        let (mut near, mut far) = (tcp::link(near), tcp::link(far));
        for message in LENGTHS.map(message) {
            let (sent, received) =
                tokio::join!(near.sender.send(&message), far.receiver.recv(1 << 20));
            sent.unwrap();
            assert!(received.unwrap() == message);
        }
    }
}

#[derive(Clone, Default)]
struct Writes(Arc<Mutex<Vec<Vec<u8>>>>);

impl AsyncWrite for Writes {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.0.lock().unwrap().push(bytes.to_vec());
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

#[tokio::test]
async fn a_prefix_is_never_written_by_itself() {
    for message in LENGTHS.map(message) {
        let writes = Writes::default();
        let mut link = tcp::link(tokio::io::join(tokio::io::empty(), writes.clone()));
        link.sender.send(&message).await.unwrap();
        let writes = writes.0.lock().unwrap();
        assert!(writes[0].len() > 4 && writes.len() <= 2);
        assert!(writes.concat() == [&(message.len() as u32).to_le_bytes(), &message[..]].concat());
    }
}

#[cfg(feature = "websocket")]
mod websocket {
    use futures_util::{FutureExt, SinkExt, StreamExt};
    use subs_runtime::link::Link;
    use tokio::io::DuplexStream;
    use tokio_tungstenite::WebSocketStream;
    use tokio_tungstenite::tungstenite::Message;
    use tokio_tungstenite::tungstenite::protocol::Role;
    use tokio_tungstenite::tungstenite::protocol::frame::Frame;
    use tokio_tungstenite::tungstenite::protocol::frame::coding::{Data, OpCode};

    use super::*;

    async fn pair(
        pipe_bytes: usize,
    ) -> (Link<impl LinkSender, impl LinkReceiver>, WebSocketStream<DuplexStream>) {
        let (near, far) = tokio::io::duplex(pipe_bytes);
        (
            subs_runtime::websocket::link(near),
            WebSocketStream::from_raw_socket(far, Role::Client, None).await,
        )
    }

    #[tokio::test]
    async fn a_header_may_be_cut_anywhere() {
        for pipe_bytes in [3, 1024] {
            let (mut link, mut socket) = pair(pipe_bytes).await;
            for message in LENGTHS.map(message) {
                let (sent, received) = tokio::join!(link.sender.send(&message), socket.next());
                sent.unwrap();
                let echo = received.unwrap().unwrap();
                let (sent, received) = tokio::join!(socket.send(echo), link.receiver.recv(1 << 20));
                sent.unwrap();
                assert!(received.unwrap() == message);
            }
        }
    }

    #[tokio::test]
    async fn a_ping_may_come_between_fragments() {
        let (mut link, mut socket) = pair(1024).await;
        for _ in 0..2 {
            let fragment = |bytes: &'static str, kind, is_last| {
                Message::Frame(Frame::message(bytes, OpCode::Data(kind), is_last))
            };
            socket.feed(fragment("one, ", Data::Binary, false)).await.unwrap();
            socket.feed(Message::Ping("there?".into())).await.unwrap();
            socket.feed(fragment("", Data::Continue, false)).await.unwrap();
            socket.send(fragment("two", Data::Continue, true)).await.unwrap();
            assert_eq!(link.receiver.recv(8).await.unwrap(), b"one, two");
            assert_eq!(socket.next().await.unwrap().unwrap(), Message::Pong("there?".into()));
        }
    }

    #[tokio::test]
    async fn pongs_wait_for_a_message_under_way_and_the_last_is_kept() {
        let (mut link, mut socket) = pair(64).await;
        let message = message(1000);
        let mut sending = std::pin::pin!(link.sender.send(&message));
        assert!((&mut sending).now_or_never().is_none());
        let pinging = async {
            for number in 0..20 {
                socket.send(Message::Ping(vec![number; 100].into())).await.unwrap();
            }
            socket.send(Message::binary("done")).await.unwrap();
        };
        assert_eq!(tokio::join!(pinging, link.receiver.recv(100)).1.unwrap(), b"done");

        let (sent, received) = tokio::join!(sending, (&mut socket).take(4).collect::<Vec<_>>());
        sent.unwrap();
        let received: Vec<Message> = received.into_iter().map(Result::unwrap).collect();
        assert_eq!(received[0], Message::binary(message.clone()));
        assert_eq!(received[1..], [0, 1, 19].map(|number| Message::Pong(vec![number; 100].into())));
    }

    #[tokio::test]
    async fn a_message_waits_for_a_pong_under_way() {
        let (mut link, mut socket) = pair(16).await;
        let pinging = async {
            socket.feed(Message::Ping(vec![1; 100].into())).await.unwrap();
            socket.send(Message::binary("done")).await.unwrap();
        };
        assert_eq!(tokio::join!(pinging, link.receiver.recv(100)).1.unwrap(), b"done");

        let (sent, received) =
            tokio::join!(link.sender.send(b"next"), (&mut socket).take(2).collect::<Vec<_>>());
        sent.unwrap();
        let received: Vec<Message> = received.into_iter().map(Result::unwrap).collect();
        assert_eq!(received, [Message::Pong(vec![1; 100].into()), Message::binary("next")]);
    }
}
