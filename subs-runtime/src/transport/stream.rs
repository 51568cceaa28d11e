//! Messages over a byte stream: each has a 32-bit little-endian length before it.

use std::io;

use bytes::{Buf, BytesMut};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::link::{LinkReceiver, LinkSender, RecvError};
use crate::wire::CloseCode;

const PREFIX_LEN: usize = size_of::<u32>();
/// The buffer grows as bytes arrive, not as a prefix promises them.
const READ_BYTES: std::ops::RangeInclusive<usize> = 512..=64 << 10;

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
        // One vectored write, with no copy.
        self.writer.write_all_buf(&mut Buf::chain(&prefix[..], message)).await?;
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
    buffer: BytesMut,
    /// The length, prefix included, of the message at the front of `buffer` that was last lent.
    lent: usize,
}

impl<R: AsyncRead + Unpin> StreamReceiver<R> {
    pub(super) fn new(reader: R) -> Self {
        Self { reader, buffer: BytesMut::new(), lent: 0 }
    }

    /// Reads until [`message`](Self::message) has the next one. Cancelling it loses nothing.
    pub(super) async fn fill(&mut self, max_bytes: usize) -> Result<(), RecvError> {
        self.buffer.advance(std::mem::take(&mut self.lent));
        loop {
            let len =
                self.buffer.first_chunk().map_or(0, |&prefix| u32::from_le_bytes(prefix) as usize);
            if len > max_bytes {
                return Err(RecvError::TooLarge);
            }
            let missing = (PREFIX_LEN + len).saturating_sub(self.buffer.len());
            if missing == 0 {
                self.lent = PREFIX_LEN + len;
                return Ok(());
            }
            self.buffer.reserve(missing.clamp(*READ_BYTES.start(), *READ_BYTES.end()));
            if self.reader.read_buf(&mut self.buffer).await? == 0 {
                let cut_short = || {
                    io::Error::new(io::ErrorKind::UnexpectedEof, "the link ended inside a message")
                };
                return Err(if self.buffer.is_empty() {
                    RecvError::Ended
                } else {
                    cut_short().into()
                });
            }
        }
    }

    pub(super) fn message(&self) -> &[u8] {
        &self.buffer[PREFIX_LEN..self.lent]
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
