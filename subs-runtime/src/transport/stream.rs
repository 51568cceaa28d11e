//! Messages over a byte stream: each has a 32-bit little-endian length before it.

use std::future::poll_fn;
use std::io;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};

use super::outgoing::Outgoing;
use super::read_buffer::ReadBuffer;
use crate::link::{LinkReceiver, LinkSender, RecvError};
use crate::wire::CloseCode;

const PREFIX_LEN: usize = size_of::<u32>();

pub(super) struct StreamSender<W> {
    writer: W,
    /// Set while a send is under way, so it stays set if that fails or is cancelled.
    unusable: bool,
}

impl<W> StreamSender<W> {
    pub(super) fn new(writer: W) -> Self {
        Self { writer, unusable: false }
    }

    /// Allows no more sends, and gives the writer to be closed, unless it is closed or broken.
    pub(super) fn retire(&mut self) -> Option<&mut W> {
        (!std::mem::replace(&mut self.unusable, true)).then_some(&mut self.writer)
    }
}

impl<W: AsyncWrite + Send + Unpin + 'static> LinkSender for StreamSender<W> {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        let prefix = u32::try_from(message.len()).map_err(io::Error::other)?.to_le_bytes();
        if std::mem::replace(&mut self.unusable, true) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        let mut outgoing = Outgoing { header: &prefix, payload: message };
        poll_fn(|context| outgoing.poll_write(&mut self.writer, context)).await?;
        self.writer.flush().await?;
        self.unusable = false;
        Ok(())
    }

    async fn close(&mut self, _: CloseCode, _: &str) {
        if let Some(writer) = self.retire() {
            // A stream that cannot be shut down is broken, which ends it too.
            let _ = writer.shutdown().await;
        }
    }
}

pub(super) struct StreamReceiver<R> {
    reader: R,
    buffer: ReadBuffer,
    message_len: usize,
}

impl<R: AsyncRead + Unpin> StreamReceiver<R> {
    pub(super) fn new(reader: R) -> Self {
        Self { reader, buffer: ReadBuffer::new(Vec::new()), message_len: 0 }
    }

    /// Reads until [`message`](Self::message) has the next one. Cancelling it loses nothing.
    pub(super) fn fill(&mut self, max_bytes: usize) -> impl Future<Output = Result<(), RecvError>> {
        poll_fn(move |context| self.poll_fill(max_bytes, context))
    }

    fn poll_fill(
        &mut self,
        max_bytes: usize,
        context: &mut Context<'_>,
    ) -> Poll<Result<(), RecvError>> {
        loop {
            let unread = self.buffer.unread();
            let len = unread.first_chunk().map_or(0, |&prefix| u32::from_le_bytes(prefix) as usize);
            if len > max_bytes {
                return Poll::Ready(Err(RecvError::TooLarge));
            }
            let wanted = len.saturating_add(PREFIX_LEN);
            if unread.len() >= wanted {
                self.buffer.take(wanted);
                self.message_len = len;
                return Poll::Ready(Ok(()));
            }
            if ready!(self.buffer.poll_read(&mut self.reader, wanted, context))? == 0 {
                return Poll::Ready(Err(if self.buffer.unread().is_empty() {
                    RecvError::Ended
                } else {
                    io::Error::new(io::ErrorKind::UnexpectedEof, "the link ended inside a message")
                        .into()
                }));
            }
        }
    }

    pub(super) fn message(&self) -> &[u8] {
        self.buffer.last_taken(self.message_len)
    }
}

impl<R: AsyncRead + Send + Unpin + 'static> LinkReceiver for StreamReceiver<R> {
    async fn recv(&mut self, max_bytes: usize) -> Result<&[u8], RecvError> {
        self.fill(max_bytes).await?;
        Ok(self.message())
    }

    async fn drain(&mut self) {
        // An error is the end too.
        let _ = tokio::io::copy(&mut self.reader, &mut tokio::io::sink()).await;
    }
}
