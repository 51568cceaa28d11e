//! An async stream as the non-blocking `Read + Write` that tungstenite works on.
//!
//! tokio-tungstenite does this too, but its stream can neither change the size limit from one
//! message to the next nor bound its pongs apart from its messages.

use std::io::{self, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

pub(super) trait ByteStream: AsyncRead + AsyncWrite + Send {}

impl<S: AsyncRead + AsyncWrite + Send> ByteStream for S {}

pub(super) struct Polled {
    pub stream: Pin<Box<dyn ByteStream>>,
    /// Woken when a call that would block is worth another try.
    pub waker: Waker,
    /// While this is off, a write would block, and wakes nobody.
    pub may_write: bool,
    /// How many more bytes may be read; after that, reading fails with `QuotaExceeded`.
    pub allowance: usize,
}

impl Polled {
    pub(super) fn new(stream: impl ByteStream + 'static) -> Self {
        Self {
            stream: Box::pin(stream),
            waker: Waker::noop().clone(),
            may_write: true,
            allowance: usize::MAX,
        }
    }

    fn attempt<T>(
        &mut self,
        allowed: bool,
        poll: impl FnOnce(Pin<&mut dyn ByteStream>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> io::Result<T> {
        let mut context = Context::from_waker(&self.waker);
        match allowed.then(|| poll(self.stream.as_mut(), &mut context)) {
            Some(Poll::Ready(result)) => result,
            Some(Poll::Pending) | None => Err(io::ErrorKind::WouldBlock.into()),
        }
    }
}

impl Read for Polled {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.allowance == 0 {
            return Err(io::ErrorKind::QuotaExceeded.into());
        }
        let len = buffer.len().min(self.allowance);
        let mut buffer = ReadBuf::new(&mut buffer[..len]);
        self.attempt(true, |stream, context| stream.poll_read(context, &mut buffer))?;
        self.allowance -= buffer.filled().len();
        Ok(buffer.filled().len())
    }
}

impl Write for Polled {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(self.may_write, |stream, context| stream.poll_write(context, bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(self.may_write, |stream, context| stream.poll_flush(context))
    }
}
