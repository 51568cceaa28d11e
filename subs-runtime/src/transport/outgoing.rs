//! Writes a header and its payload to a byte stream in one call.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::AsyncWrite;

/// Up to this size, a copy on the stack and a plain write cost less than a vectored write.
const JOINED_BYTES: usize = 1 << 10;

/// What is left to write.
pub(super) struct Outgoing<'a> {
    /// A few bytes at most.
    pub header: &'a [u8],
    pub payload: &'a [u8],
}

impl Outgoing<'_> {
    /// Ready once `writer` has taken it all. It does not flush.
    pub(super) fn poll_write(
        &mut self,
        writer: &mut (impl AsyncWrite + Unpin),
        context: &mut Context<'_>,
    ) -> Poll<io::Result<()>> {
        while !(self.header.is_empty() && self.payload.is_empty()) {
            let written = ready!(self.poll_write_some(Pin::new(writer), context))?;
            if written == 0 {
                return Poll::Ready(Err(io::ErrorKind::WriteZero.into()));
            }
            let of_header = written.min(self.header.len());
            self.header = &self.header[of_header..];
            self.payload = &self.payload[written - of_header..];
        }
        Poll::Ready(Ok(()))
    }

    fn poll_write_some(
        &self,
        writer: Pin<&mut impl AsyncWrite>,
        context: &mut Context<'_>,
    ) -> Poll<io::Result<usize>> {
        let Self { header, payload } = *self;
        let len = header.len() + payload.len();
        if header.is_empty() {
            writer.poll_write(context, payload)
        } else if len > JOINED_BYTES && writer.is_write_vectored() {
            writer.poll_write_vectored(context, &[IoSlice::new(header), IoSlice::new(payload)])
        } else {
            let joined = &mut [0; JOINED_BYTES][..len.min(JOINED_BYTES)];
            let (front, back) = joined.split_at_mut(header.len());
            front.copy_from_slice(header);
            back.copy_from_slice(&payload[..back.len()]);
            writer.poll_write(context, joined)
        }
    }
}
