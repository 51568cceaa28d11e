//! Writes to an open WebSocket: messages, and between them the replies that the receiver owes.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use tokio::io::AsyncWrite;
use tungstenite::protocol::Role;
use tungstenite::protocol::frame::coding::{CloseCode as FrameCode, Control, Data, OpCode};

use super::header::{self, MAX_HEADER_BYTES};
use crate::link::{Demand, LinkSender};
use crate::transport::outgoing::Outgoing;
use crate::util::lock;
use crate::wire::CloseCode;

/// How many bytes of pongs may wait for a peer that does not read; then only the last is kept.
const PONG_BYTES: usize = 256;
const BINARY: OpCode = OpCode::Data(Data::Binary);

/// Locked for one poll at a time, and by the receiver only while it owes a reply.
struct Output<W> {
    writer: W,
    role: Role,
    /// Control frames that wait, of which the first may be partly written.
    control: Vec<u8>,
    last_control_len: usize,
    /// Set while a send is under way, so it stays set if that fails or is cancelled, and from the
    /// close on.
    sending: bool,
    /// Whether a close frame has been queued. Nothing may follow it.
    closed: bool,
    /// The code for the close frame, once the peer has broken a rule of WebSocket itself.
    violation: Option<FrameCode>,
}

/// Appends a whole frame.
fn encode(out: &mut Vec<u8>, role: Role, opcode: OpCode, payload: &[u8]) {
    let mask = (role == Role::Client).then(rand::random);
    out.extend_from_slice(header::write(&mut [0; MAX_HEADER_BYTES], opcode, payload.len(), mask));
    let start = out.len();
    out.extend_from_slice(payload);
    if let Some(mask) = mask {
        header::apply_mask(&mut out[start..], mask);
    }
}

impl<W: AsyncWrite + Unpin> Output<W> {
    fn queue(&mut self, kind: Control, payload: &[u8]) {
        if self.closed {
            return;
        }
        self.closed = kind == Control::Close;
        // No control frame is this long, so none of the last has been written.
        if self.control.len() > PONG_BYTES {
            self.control.truncate(self.control.len() - self.last_control_len);
        }
        let start = self.control.len();
        encode(&mut self.control, self.role, OpCode::Control(kind), payload);
        self.last_control_len = self.control.len() - start;
    }

    fn poll_control(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if self.control.is_empty() {
            return Poll::Ready(Ok(()));
        }
        let mut outgoing = Outgoing { header: &[], payload: &self.control };
        let result = outgoing.poll_write(&mut self.writer, context);
        let written = self.control.len() - outgoing.payload.len();
        self.control.drain(..written);
        result
    }

    fn poll_flush(&mut self, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        ready!(self.poll_control(context))?;
        Pin::new(&mut self.writer).poll_flush(context)
    }
}

/// The receiver's way to the output.
pub(super) struct Replies<W> {
    output: Arc<Mutex<Output<W>>>,
    is_owing: bool,
}

impl<W: AsyncWrite + Unpin> Replies<W> {
    pub(super) fn queue(&mut self, kind: Control, payload: &[u8]) {
        lock(&self.output).queue(kind, payload);
        self.is_owing = true;
    }

    /// Writes what there is room for, and has the task woken for the rest.
    pub(super) fn write(&mut self, context: &mut Context<'_>) {
        if self.is_owing {
            let mut output = lock(&self.output);
            // A send under way writes them as it ends. A broken stream shows in the next send.
            self.is_owing = !output.sending && output.poll_flush(context).is_pending();
        }
    }

    pub(super) fn set_violation(&self, code: FrameCode) {
        lock(&self.output).violation = Some(code);
    }
}

pub(super) struct Sender<W> {
    output: Arc<Mutex<Output<W>>>,
    role: Role,
    /// A client's frame. A server's has no mask, so it is written from where it lies.
    masked: Vec<u8>,
    demand: Demand,
}

impl<W> Sender<W> {
    pub(super) fn new(writer: W, role: Role) -> Self {
        let output = Output {
            writer,
            role,
            control: Vec::new(),
            last_control_len: 0,
            sending: false,
            closed: false,
            violation: None,
        };
        Self {
            output: Arc::new(Mutex::new(output)),
            role,
            masked: Vec::new(),
            demand: Demand::new(),
        }
    }

    pub(super) fn replies(&self) -> Replies<W> {
        Replies { output: Arc::clone(&self.output), is_owing: false }
    }
}

#[derive(PartialEq)]
enum Stage {
    Start,
    EarlierReplies,
    Message,
}

impl<W: AsyncWrite + Send + Unpin + 'static> LinkSender for Sender<W> {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        let mut room = [0; MAX_HEADER_BYTES];
        let mut outgoing = match self.role {
            Role::Server => Outgoing {
                header: header::write(&mut room, BINARY, message.len(), None),
                payload: message,
            },
            Role::Client => {
                self.demand.recycle(&mut self.masked);
                encode(&mut self.masked, self.role, BINARY, message);
                Outgoing { header: &[], payload: &self.masked }
            }
        };
        let mut stage = Stage::Start;
        poll_fn(|context| {
            let output = &mut *lock(&self.output);
            if stage == Stage::Start {
                if std::mem::replace(&mut output.sending, true) {
                    return Poll::Ready(Err(io::ErrorKind::BrokenPipe.into()));
                }
                stage = Stage::EarlierReplies;
            }
            if stage == Stage::EarlierReplies {
                ready!(output.poll_control(context))?;
                if output.closed {
                    ready!(output.poll_flush(context))?;
                    return Poll::Ready(Err(io::Error::other("the peer has closed the WebSocket")));
                }
                stage = Stage::Message;
            }
            ready!(outgoing.poll_write(&mut output.writer, context))?;
            ready!(output.poll_flush(context))?;
            output.sending = false;
            Poll::Ready(Ok(()))
        })
        .await
    }

    async fn close(&mut self, code: CloseCode, reason: &str) {
        {
            let mut output = lock(&self.output);
            if std::mem::replace(&mut output.sending, true) {
                return;
            }
            let violation = output.violation.filter(|_| code == CloseCode::PROTOCOL_ERROR);
            let code = violation.map_or(code.get(), u16::from);
            output.queue(Control::Close, &[&code.to_be_bytes(), reason.as_bytes()].concat());
        }
        // These fail if the stream is broken, which ends it too.
        let _ = poll_fn(|context| lock(&self.output).poll_flush(context)).await;
        let _ = poll_fn(|context| Pin::new(&mut lock(&self.output).writer).poll_shutdown(context))
            .await;
    }
}
