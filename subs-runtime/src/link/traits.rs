//! The parts of a link.

use std::io;
use std::net::SocketAddr;

use crate::wire::CloseCode;

/// The sending half of a link: whole messages, reliably and in order.
pub trait LinkSender: Send + 'static {
    /// Sends one message. The runtime has at most one in flight, so a link needs no queue.
    ///
    /// Back-pressure lives here: end only once the message is flushed, and keep the buffers
    /// below small, or the hub cannot tell that a client is slow. If this fails, panics or is
    /// cancelled, the runtime drops the link, since half a message cannot be taken back.
    fn send(&mut self, message: &[u8]) -> impl Future<Output = io::Result<()>> + Send;

    /// Ends the stream, so that the peer gets all that was sent and then sees the end. Leave the
    /// other direction open if the transport can. A second call must do nothing.
    ///
    /// The peer has had `code` and `reason` in a message; they are for a transport with a close
    /// of its own. `reason` is at most 123 bytes.
    fn close(&mut self, code: CloseCode, reason: &str) -> impl Future<Output = ()> + Send;
}

/// The receiving half of a link.
pub trait LinkReceiver: Send + 'static {
    /// Waits for the next message or datagram, and lends it until the next
    /// call. One of over `max_bytes` is refused before room is made for it.
    ///
    /// Once this has been cancelled or has failed, the runtime calls only [`drain`](Self::drain).
    fn recv(&mut self, max_bytes: usize) -> impl Future<Output = Result<&[u8], RecvError>> + Send;

    /// Discards all until the peer's stream ends. Closing a socket with unread input resets it,
    /// which can destroy the last messages on their way out.
    fn drain(&mut self) -> impl Future<Output = ()> + Send {
        async {
            while self.recv(DRAIN_BYTES).await.is_ok() {
                tokio::task::coop::consume_budget().await;
            }
        }
    }
}

/// The largest message that the default `drain` passes over.
const DRAIN_BYTES: usize = 64 << 10;

/// Why [`LinkReceiver::recv`] has no message.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RecvError {
    /// The peer has ended its stream.
    #[error("the peer ended the link")]
    Ended,
    /// The next message is over the limit.
    #[error("a message is over the size limit")]
    TooLarge,
    /// The peer sent what is no message on this link, such as text on a WebSocket. The runtime
    /// closes with [`PROTOCOL_ERROR`](CloseCode::PROTOCOL_ERROR) and this reason.
    #[error("{0}")]
    Malformed(String),
    /// As `Ended`, where the transport's own close has the code
    /// [`VERSION_MISMATCH`](CloseCode::VERSION_MISMATCH), which comes with no `KICK`.
    #[error("the peer speaks another major version of the protocol")]
    VersionMismatch,
    /// The link is broken.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Sends `#[net(unreliable)]` events or commands beside the reliable stream.
pub trait DatagramSender: Send + 'static {
    /// Whether this connection has datagrams. It is asked once; if not, snapshots go in frames.
    fn supports_unreliable(&self) -> bool;

    /// Copies `datagram` and gives `true`, or refuses it. It never waits.
    fn try_send_unreliable(&mut self, datagram: &[u8]) -> bool;
}

/// The datagram part of a link that has none.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NoDatagrams;

impl DatagramSender for NoDatagrams {
    fn supports_unreliable(&self) -> bool {
        false
    }

    fn try_send_unreliable(&mut self, _: &[u8]) -> bool {
        false
    }
}

/// One end of a connection. Dropping its parts must end the connection.
#[derive(Debug)]
#[non_exhaustive]
pub struct Link<Sender, Receiver, Datagrams = NoDatagrams> {
    /// Sends messages.
    pub sender: Sender,
    /// Receives messages and datagrams.
    pub receiver: Receiver,
    /// Sends datagrams.
    pub datagrams: Datagrams,
    /// The other end's address, for the admission hook, which gets `::ffff:a.b.c.d` as `a.b.c.d`.
    pub peer: Option<SocketAddr>,
}

impl<Sender: LinkSender, Receiver: LinkReceiver> Link<Sender, Receiver> {
    /// A link with no datagrams and no known peer.
    pub fn new(sender: Sender, receiver: Receiver) -> Self {
        Self { sender, receiver, datagrams: NoDatagrams, peer: None }
    }

    /// Adds datagrams.
    pub fn with_datagrams<D: DatagramSender>(self, datagrams: D) -> Link<Sender, Receiver, D> {
        Link { sender: self.sender, receiver: self.receiver, datagrams, peer: self.peer }
    }
}

impl<Sender, Receiver, Datagrams> Link<Sender, Receiver, Datagrams> {
    /// Says where the other end is.
    #[must_use]
    pub fn with_peer(self, peer: SocketAddr) -> Self {
        Self { peer: Some(peer), ..self }
    }
}
