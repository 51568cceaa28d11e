//! An open WebSocket as a link.
//!
//! tungstenite reads and writes the frames' headers. Its `WebSocket` is not used, since that
//! allocates and copies for each message, and never gives a buffer back.

use std::io;

use tokio::io::{AsyncRead, AsyncWrite};
use tungstenite::Error;
use tungstenite::protocol::Role;

use super::receiver::Receiver;
use super::sender::Sender;
use crate::link::Link;
use crate::transport::halves::{Reader, Writer};

pub(super) type WebSocketLink<Stream> =
    Link<Sender<Writer<Stream>>, Receiver<Reader<Stream>, Writer<Stream>>>;

/// `tail` is what was read from the stream beyond the upgrade.
pub(super) fn link<Stream: AsyncRead + AsyncWrite + Send + 'static>(
    (reader, writer): (Reader<Stream>, Writer<Stream>),
    tail: Vec<u8>,
    role: Role,
) -> WebSocketLink<Stream> {
    let sender = Sender::new(writer, role);
    let receiver = Receiver::new(reader, tail, sender.replies(), role);
    Link::new(sender, receiver)
}

pub(super) fn io_error(error: Error) -> io::Error {
    match error {
        Error::Io(error) => error,
        other => io::Error::other(other),
    }
}
