//! An open WebTransport session as a link.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use wtransport::datagram::Datagram;
use wtransport::proto::error::ErrorCode;
use wtransport::quinn::{ConnectionError, IdleTimeout, TransportConfig, VarInt};
use wtransport::{Connection, RecvStream, SendStream};

use crate::link::{DatagramSender, Link, LinkReceiver, LinkSender, RecvError};
use crate::transport::stream::{StreamReceiver, StreamSender};
use crate::wire::CloseCode;
use crate::wire::commands::LATEST_COMMAND;
use crate::wire::message::DATAGRAM;

/// The most that HTTP/3 puts before a datagram.
const DATAGRAM_HEADER_BYTES: usize = 8;
/// Room for a whole packet, however small the link's buffers are.
const MIN_DATAGRAM_BUFFER_BYTES: usize = 2 << 10;
/// Room in the connection's window for HTTP/3's own streams, beside a full link.
const HTTP_BYTES: usize = 4 << 10;
/// Of each direction's kind. A session needs two two-way streams, and HTTP/3 three one-way ones.
const MAX_STREAMS: u8 = 6;
/// Well inside a browser's idle timeout of 30 s.
const KEEP_ALIVE: Duration = Duration::from_secs(10);

pub(super) type SessionLink = Link<Sender, Receiver, Datagrams>;

/// QUIC's own defaults would hide a slow peer behind megabytes. It gives up on a peer after
/// `patience`, which is longer than the runtime waits, unless the peer asks for less.
pub(super) fn transport(buffer_bytes: usize, patience: Duration) -> TransportConfig {
    let window = |bytes: usize| VarInt::try_from(bytes).unwrap_or(VarInt::MAX);
    let datagram_bytes = buffer_bytes.max(MIN_DATAGRAM_BUFFER_BYTES);
    let mut transport = TransportConfig::default();
    transport
        .send_window(buffer_bytes as u64)
        .stream_receive_window(window(buffer_bytes))
        .receive_window(window(buffer_bytes.saturating_add(HTTP_BYTES)))
        .datagram_send_buffer_size(datagram_bytes)
        .datagram_receive_buffer_size(Some(datagram_bytes))
        .max_concurrent_bidi_streams(MAX_STREAMS.into())
        .max_concurrent_uni_streams(MAX_STREAMS.into())
        .max_idle_timeout(IdleTimeout::try_from(patience).ok())
        .keep_alive_interval(Some(KEEP_ALIVE));
    transport
}

/// Closes the connection when it is dropped, even if the peer holds other streams open.
pub(super) struct Session(pub(super) Connection);

impl Drop for Session {
    fn drop(&mut self) {
        self.0.close(ErrorCode::NoError.to_code(), b"");
    }
}

pub(super) enum Side {
    Server { max_datagram_bytes: usize },
    Client,
}

impl Session {
    /// Whether QUIC has given up on a silent peer, which it does after the lower of the two sides'
    /// idle timeouts (RFC 9000, 10.1). The link then acts as a TCP one whose peer has vanished: it
    /// takes messages and gives none, so that the runtime ends it by its own limits.
    fn timed_out(&self) -> bool {
        matches!(self.0.quic_connection().close_reason(), Some(ConnectionError::TimedOut))
    }

    /// Passes over other kinds, which must not be taken for messages of the stream.
    async fn next_datagram(&self, kind: u8) -> Option<Datagram> {
        loop {
            let datagram = self.0.receive_datagram().await.ok()?;
            if datagram.first() == Some(&kind) {
                return Some(datagram);
            }
            tokio::task::coop::consume_budget().await;
        }
    }

    pub(super) fn link(self, (send, recv): (SendStream, RecvStream), side: Side) -> SessionLink {
        let (peer, quic) = (self.0.remote_address(), self.0.quic_connection());
        let supported = match side {
            Side::Server { max_datagram_bytes } => {
                quic.max_datagram_size() >= Some(max_datagram_bytes + DATAGRAM_HEADER_BYTES)
            }
            Side::Client => quic.max_datagram_size().is_some(),
        };
        let session = Arc::new(self);
        let sender = Sender { stream: StreamSender::new(send), session: Arc::clone(&session) };
        let receiver = Receiver {
            stream: StreamReceiver::new(recv),
            session: Arc::clone(&session),
            datagram_kind: if matches!(side, Side::Client) { DATAGRAM } else { LATEST_COMMAND },
            lent: None,
        };
        Link::new(sender, receiver).with_datagrams(Datagrams { session, supported }).with_peer(peer)
    }
}

pub(super) struct Sender {
    stream: StreamSender<SendStream>,
    session: Arc<Session>,
}

impl LinkSender for Sender {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        match self.stream.send(message).await {
            Err(_) if self.session.timed_out() => Ok(()),
            sent => sent,
        }
    }

    /// Closing a QUIC connection discards what is still on its way, and tells a page no code. So
    /// this ends just the stream, and waits until the peer has all of it.
    async fn close(&mut self, _: CloseCode, _: &str) {
        if let Some(stream) = self.stream.retire() {
            // A stream that cannot be finished is broken, which ends it too.
            let _ = stream.finish().await;
        }
    }
}

pub(super) struct Receiver {
    stream: StreamReceiver<RecvStream>,
    session: Arc<Session>,
    datagram_kind: u8,
    lent: Option<Datagram>,
}

impl LinkReceiver for Receiver {
    async fn recv(&mut self, max_bytes: usize) -> Result<&[u8], RecvError> {
        // Unbiased, so that neither kind starves the other.
        tokio::select! {
            filled = self.stream.fill(max_bytes) => match filled {
                Ok(()) => Ok(self.stream.message()),
                Err(RecvError::Io(_)) if self.session.timed_out() => std::future::pending().await,
                Err(error) => Err(error),
            },
            Some(datagram) = self.session.next_datagram(self.datagram_kind) => {
                if datagram.len() > max_bytes {
                    return Err(RecvError::TooLarge);
                }
                Ok(&**self.lent.insert(datagram))
            }
        }
    }

    fn drain(&mut self) -> impl Future<Output = ()> + Send {
        self.stream.drain()
    }
}

pub(super) struct Datagrams {
    session: Arc<Session>,
    supported: bool,
}

impl DatagramSender for Datagrams {
    fn supports_unreliable(&self) -> bool {
        self.supported
    }

    fn try_send_unreliable(&mut self, datagram: &[u8]) -> bool {
        let connection = &self.session.0;
        // QUIC would make room by dropping older ones, which nobody could count.
        let room = connection.quic_connection().datagram_send_buffer_space();
        self.supported
            && datagram.len() + DATAGRAM_HEADER_BYTES <= room
            && connection.send_datagram(datagram).is_ok()
    }
}
