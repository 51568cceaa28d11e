//! Messages over an open WebSocket.

use std::future::poll_fn;
use std::io;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use tokio::io::ReadBuf;
use tokio::time::Instant;
use tungstenite::error::ProtocolError;
use tungstenite::protocol::frame::coding::CloseCode as FrameCode;
use tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

use super::polled::Polled;
use crate::link::{Link, LinkReceiver, LinkSender, RecvError};
use crate::util::lock;
use crate::wire::CloseCode;

/// How much is read at once. The buffer starts at this size, and grows to fit a message.
const READ_BYTES: usize = 2 << 10;
/// How many bytes of pongs may wait for a peer that does not read; then only the last is kept.
const PONG_BYTES: usize = 256;
/// How much may arrive beside a message's own bytes: pings, pongs and the headers of fragments.
/// The runtime sees none of those, so its limit on the rate does not cover them.
const OVERHEAD_BYTES: usize = 8 << 10;
/// How fast that allowance comes back.
const OVERHEAD_BYTES_PER_SECOND: f64 = 1024.0;
/// A message pays for one header of the longest kind, and one more for each `FRAGMENT_BYTES`.
const HEADER_BYTES: usize = 14;
const FRAGMENT_BYTES: usize = 1 << 10;

pub(super) type WebSocketLink = Link<Sender, Receiver>;

fn config() -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(READ_BYTES)
        .write_buffer_size(0)
        .max_write_buffer_size(PONG_BYTES)
}

/// `tail` is what was read from `stream` beyond the upgrade.
pub(super) fn link(stream: Polled, tail: Vec<u8>, role: Role) -> WebSocketLink {
    let protocol = WebSocket::from_partially_read(stream, tail, role, Some(config()));
    let socket = Arc::new(Mutex::new(Socket { protocol, sending: false, violation: None }));
    let receiver = Receiver {
        socket: Arc::clone(&socket),
        lent: Bytes::new(),
        overhead: 0,
        forgiven_at: Instant::now(),
    };
    Link::new(Sender(socket), receiver)
}

pub(super) fn io_error(error: Error) -> io::Error {
    match error {
        Error::Io(error) => error,
        other => io::Error::other(other),
    }
}

/// The code that RFC 6455, 7.4.1, gives for a failed read, if what the peer sent is the cause.
fn violation(error: &Error) -> Option<FrameCode> {
    match error {
        Error::Protocol(ProtocolError::ResetWithoutClosingHandshake) => None,
        Error::Protocol(_) => Some(FrameCode::Protocol),
        Error::Utf8(_) => Some(FrameCode::Invalid),
        _ => None,
    }
}

/// Locked for one poll at a time, so neither half waits on the other.
struct Socket {
    protocol: WebSocket<Polled>,
    /// Set while a send is under way, so it stays set if that fails or is cancelled, and from the
    /// close on.
    sending: bool,
    /// The code for the close frame, once the peer has broken a rule of WebSocket itself.
    violation: Option<FrameCode>,
}

impl Socket {
    fn poll<T>(
        &mut self,
        context: &Context<'_>,
        may_write: bool,
        step: impl FnOnce(&mut WebSocket<Polled>) -> Result<T, Error>,
    ) -> Poll<Result<T, Error>> {
        let stream = self.protocol.get_mut();
        stream.waker.clone_from(context.waker());
        stream.may_write = may_write;
        match step(&mut self.protocol) {
            Err(Error::Io(error)) if error.kind() == io::ErrorKind::WouldBlock => Poll::Pending,
            result => Poll::Ready(result),
        }
    }
}

pub(super) struct Sender(Arc<Mutex<Socket>>);

impl Sender {
    /// Whether the link was fit for a send, which it now is not until that has ended well.
    fn begin(&self) -> bool {
        !std::mem::replace(&mut lock(&self.0).sending, true)
    }

    async fn write(&self, message: Message) -> Result<(), Error> {
        let mut message = Some(message);
        poll_fn(|context| {
            lock(&self.0).poll(context, true, |protocol| {
                if let Some(message) = message.take() {
                    protocol.set_config(|config| config.max_write_buffer_size = usize::MAX);
                    let queued = protocol.write(message);
                    protocol.set_config(|config| config.max_write_buffer_size = PONG_BYTES);
                    queued?;
                }
                protocol.flush()
            })
        })
        .await
    }
}

impl LinkSender for Sender {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        if !self.begin() {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        let message = Message::Binary(Bytes::copy_from_slice(message));
        self.write(message).await.map_err(io_error)?;
        lock(&self.0).sending = false;
        Ok(())
    }

    async fn close(&mut self, code: CloseCode, reason: &str) {
        if self.begin() {
            let violation = lock(&self.0).violation.filter(|_| code == CloseCode::PROTOCOL_ERROR);
            let code = violation.unwrap_or(code.get().into());
            let frame = CloseFrame { code, reason: reason.into() };
            // These fail if the peer has closed first or the stream is broken, which ends it too.
            let _ = self.write(Message::Close(Some(frame))).await;
            let _ = poll_fn(|context| {
                let mut socket = lock(&self.0);
                socket.protocol.get_mut().stream.as_mut().poll_shutdown(context)
            })
            .await;
        }
    }
}

pub(super) struct Receiver {
    socket: Arc<Mutex<Socket>>,
    lent: Bytes,
    /// Bytes that were read, and that neither a message nor time has yet made up for.
    overhead: usize,
    forgiven_at: Instant,
}

impl Receiver {
    fn forgive_overhead(&mut self) {
        let now = Instant::now();
        let earned = ((now - self.forgiven_at).as_secs_f64() * OVERHEAD_BYTES_PER_SECOND) as usize;
        if earned > 0 {
            self.overhead = self.overhead.saturating_sub(earned);
            self.forgiven_at = now;
        }
    }

    fn poll_binary(&self, context: &Context<'_>) -> Poll<Result<Bytes, RecvError>> {
        let mut socket = lock(&self.socket);
        // A stream wakes only its last writer, so pongs are left to a send under way.
        let may_write = !socket.sending;
        Poll::Ready(Err(loop {
            match ready!(socket.poll(context, may_write, WebSocket::read)) {
                Ok(Message::Binary(message)) => return Poll::Ready(Ok(message)),
                Ok(Message::Ping(_) | Message::Pong(_) | Message::Frame(_)) => {}
                Ok(Message::Text(_)) => {
                    let problem = "a text message, where subs takes only binary ones";
                    break RecvError::Malformed(problem.into());
                }
                Ok(Message::Close(frame)) => {
                    // Echoes the close if there is room; the link has ended either way.
                    let _ = socket.poll(context, may_write, WebSocket::flush);
                    break match frame.and_then(|frame| CloseCode::new(frame.code.into())) {
                        Some(CloseCode::VERSION_MISMATCH) => RecvError::VersionMismatch,
                        _ => RecvError::Ended,
                    };
                }
                Err(Error::ConnectionClosed | Error::AlreadyClosed) => break RecvError::Ended,
                Err(Error::Capacity(_)) => break RecvError::TooLarge,
                Err(Error::Io(error)) if error.kind() == io::ErrorKind::QuotaExceeded => {
                    break RecvError::TooLarge;
                }
                Err(error) => {
                    socket.violation = violation(&error);
                    break match socket.violation {
                        Some(_) => RecvError::Malformed(error.to_string()),
                        None => io_error(error).into(),
                    };
                }
            }
        }))
    }
}

impl LinkReceiver for Receiver {
    async fn recv(&mut self, max_bytes: usize) -> Result<&[u8], RecvError> {
        // Frees the read buffer for use again.
        self.lent = Bytes::new();
        self.forgive_overhead();
        let allowance = max_bytes.saturating_add(OVERHEAD_BYTES).saturating_sub(self.overhead);
        {
            let mut socket = lock(&self.socket);
            socket.protocol.get_mut().allowance = allowance;
            socket.protocol.set_config(|config| {
                config.max_message_size = Some(max_bytes);
                // A control frame may have 125 bytes, whatever the limit on messages.
                config.max_frame_size = Some(max_bytes.max(125));
            });
        }
        self.lent = poll_fn(|context| self.poll_binary(context)).await?;
        let read = allowance - lock(&self.socket).protocol.get_ref().allowance;
        let paid = self.lent.len() + HEADER_BYTES * (1 + self.lent.len() / FRAGMENT_BYTES);
        self.overhead = (self.overhead + read).saturating_sub(paid);
        Ok(&self.lent)
    }

    /// Reads bytes, not frames, since a refused message leaves the stream inside one.
    async fn drain(&mut self) {
        poll_fn(|context| {
            let mut scrap = [0; READ_BYTES];
            let mut socket = lock(&self.socket);
            let stream = &mut socket.protocol.get_mut().stream;
            loop {
                let mut scrap = ReadBuf::new(&mut scrap);
                let read = ready!(stream.as_mut().poll_read(context, &mut scrap));
                if read.is_err() || scrap.filled().is_empty() {
                    return Poll::Ready(());
                }
            }
        })
        .await;
    }
}
