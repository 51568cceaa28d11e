//! Reads from an open WebSocket. A message is unmasked where it lies, unless it comes in fragments.

use std::future::poll_fn;
use std::io::{self, Cursor};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite};
use tungstenite::Error;
use tungstenite::error::ProtocolError;
use tungstenite::protocol::Role;
use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::{CloseCode as FrameCode, Control, Data, OpCode};

use super::header;
use super::overhead::Overhead;
use super::sender::Replies;
use crate::link::{Demand, LinkReceiver, RecvError};
use crate::transport::read_buffer::ReadBuffer;
use crate::wire::CloseCode;

const MAX_CONTROL_BYTES: u64 = 125;
/// The answer to a close frame whose code may not be sent: 1002, and a reason.
const BAD_CLOSE_REPLY: &[u8] = b"\x03\xeaProtocol violation";

pub(super) struct Receiver<R, W> {
    reader: R,
    role: Role,
    buffer: ReadBuffer,
    /// The kind of the message whose last fragment has yet to come.
    unfinished: Option<Data>,
    fragments: Vec<u8>,
    demand: Demand,
    overhead: Overhead,
    replies: Replies<W>,
    has_ended: bool,
}

/// Where a message is.
#[derive(Clone, Copy)]
enum Place {
    Buffer { len: usize },
    Fragments,
}

/// A frame that has been taken from the buffer and unmasked.
struct Frame {
    header: FrameHeader,
    header_len: usize,
    len: usize,
}

impl<R: AsyncRead + Unpin, W: AsyncWrite + Unpin> Receiver<R, W> {
    pub(super) fn new(reader: R, tail: Vec<u8>, replies: Replies<W>, role: Role) -> Self {
        Self {
            reader,
            role,
            buffer: ReadBuffer::new(tail),
            unfinished: None,
            fragments: Vec::new(),
            demand: Demand::new(),
            overhead: Overhead::new(),
            replies,
            has_ended: false,
        }
    }

    /// Has the close frame carry the code that RFC 6455, 7.4.1, gives for `error`.
    fn violation(&self, error: impl Into<Error>) -> RecvError {
        let error = error.into();
        let is_utf8 = matches!(error, Error::Utf8(_));
        self.replies.set_violation(if is_utf8 { FrameCode::Invalid } else { FrameCode::Protocol });
        RecvError::Malformed(error.to_string())
    }

    /// Judges a frame by its header, before room is made for it.
    fn check(&self, header: &FrameHeader, len: u64, max_bytes: usize) -> Result<(), RecvError> {
        let problem = match (header.opcode, self.unfinished, self.role, header.mask) {
            (.., Role::Server, None) => ProtocolError::UnmaskedFrameFromClient,
            (.., Role::Client, Some(_)) => ProtocolError::MaskedFrameFromServer,
            _ if header.rsv1 || header.rsv2 || header.rsv3 => ProtocolError::NonZeroReservedBits,
            (OpCode::Control(_), ..) if !header.is_final => ProtocolError::FragmentedControlFrame,
            (OpCode::Control(_), ..) if len > MAX_CONTROL_BYTES => {
                ProtocolError::ControlFrameTooBig
            }
            (OpCode::Control(_), ..) => return Ok(()),
            (OpCode::Data(Data::Continue), None, ..) => ProtocolError::UnexpectedContinueFrame,
            (OpCode::Data(kind), Some(_), ..) if kind != Data::Continue => {
                ProtocolError::ExpectedFragment(kind)
            }
            _ if len > max_bytes.saturating_sub(self.fragments.len()) as u64 => {
                return Err(RecvError::TooLarge);
            }
            _ => return Ok(()),
        };
        Err(self.violation(problem))
    }

    fn poll_frame(
        &mut self,
        max_bytes: usize,
        context: &mut Context<'_>,
    ) -> Poll<Result<Frame, RecvError>> {
        loop {
            let unread = self.buffer.unread();
            let mut wanted = unread.len() + 1;
            let mut cursor = Cursor::new(unread);
            let parsed = if unread.is_empty() { Ok(None) } else { FrameHeader::parse(&mut cursor) };
            if let Some((header, len)) = parsed.map_err(|error| self.violation(error))? {
                self.check(&header, len, max_bytes)?;
                let (header_len, len) = (cursor.position() as usize, len as usize);
                wanted = len.saturating_add(header_len);
                if unread.len() >= wanted {
                    let payload = &mut self.buffer.take(wanted)[header_len..];
                    if let Some(mask) = header.mask {
                        header::apply_mask(payload, mask);
                    }
                    return Poll::Ready(Ok(Frame { header, header_len, len }));
                }
            }
            if ready!(self.buffer.poll_read(&mut self.reader, wanted, context))? == 0 {
                let error = Error::Protocol(ProtocolError::ResetWithoutClosingHandshake);
                return Poll::Ready(Err(io::Error::other(error).into()));
            }
        }
    }

    fn poll_message(
        &mut self,
        max_bytes: usize,
        context: &mut Context<'_>,
    ) -> Poll<Result<Place, RecvError>> {
        loop {
            self.replies.write(context);
            let Frame { header, header_len, len } = ready!(self.poll_frame(max_bytes, context))?;
            let data_len = if matches!(header.opcode, OpCode::Data(_)) { len } else { 0 };
            let spare_bytes = max_bytes.saturating_sub(self.fragments.len() + data_len);
            if !self.overhead.add(header_len + len - data_len, spare_bytes) {
                return Poll::Ready(Err(RecvError::TooLarge));
            }
            let payload = self.buffer.last_taken(len);
            match header.opcode {
                OpCode::Control(Control::Ping) => self.replies.queue(Control::Pong, payload),
                OpCode::Control(Control::Close) => {
                    let ending = self.take_close(len);
                    // Echoes the close if there is room; the link has ended either way.
                    self.replies.write(context);
                    return Poll::Ready(Err(ending));
                }
                OpCode::Control(_) => {}
                OpCode::Data(kind) if header.is_final && self.unfinished.is_none() => {
                    return Poll::Ready(self.finish(kind, Place::Buffer { len }));
                }
                OpCode::Data(kind) => {
                    self.fragments.extend_from_slice(payload);
                    let kind = self.unfinished.take().unwrap_or(kind);
                    if header.is_final {
                        return Poll::Ready(self.finish(kind, Place::Fragments));
                    }
                    self.unfinished = Some(kind);
                }
            }
        }
    }

    fn message(&self, place: Place) -> &[u8] {
        match place {
            Place::Buffer { len } => self.buffer.last_taken(len),
            Place::Fragments => &self.fragments,
        }
    }

    fn finish(&mut self, kind: Data, place: Place) -> Result<Place, RecvError> {
        let message = self.message(place);
        if kind == Data::Text {
            str::from_utf8(message).map_err(|error| self.violation(error))?;
            let problem = "a text message, where subs takes only binary ones";
            return Err(RecvError::Malformed(problem.into()));
        }
        self.overhead.pay(message.len());
        Ok(place)
    }

    /// Queues the answer to the close frame that was last taken, and gives how the link ends.
    fn take_close(&mut self, len: usize) -> RecvError {
        let payload = self.buffer.last_taken(len);
        let code = match payload.split_first_chunk() {
            None if len == 0 => None,
            None => return self.violation(ProtocolError::InvalidCloseSequence),
            Some((&code, reason)) => match str::from_utf8(reason) {
                Ok(_) => Some(u16::from_be_bytes(code)),
                Err(error) => return self.violation(error),
            },
        };
        let is_allowed = code.is_none_or(|code| FrameCode::from(code).is_allowed());
        self.replies.queue(Control::Close, if is_allowed { payload } else { BAD_CLOSE_REPLY });
        self.has_ended = true;
        match code.and_then(CloseCode::new) {
            Some(CloseCode::VERSION_MISMATCH) => RecvError::VersionMismatch,
            _ => RecvError::Ended,
        }
    }
}

impl<R, W> LinkReceiver for Receiver<R, W>
where
    R: AsyncRead + Send + Unpin + 'static,
    W: AsyncWrite + Send + Unpin + 'static,
{
    async fn recv(&mut self, max_bytes: usize) -> Result<&[u8], RecvError> {
        if self.has_ended {
            return Err(RecvError::Ended);
        }
        if self.unfinished.is_none() {
            self.demand.recycle(&mut self.fragments);
        }
        let place = poll_fn(|context| self.poll_message(max_bytes, context)).await?;
        Ok(self.message(place))
    }

    /// Reads bytes, not frames, since a refused message leaves the stream inside one.
    async fn drain(&mut self) {
        // An error is the end too.
        let _ = tokio::io::copy(&mut self.reader, &mut tokio::io::sink()).await;
    }
}
