//! The two directions of a byte stream. Those of a plain TCP socket share no lock.

use std::any::Any;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf, ReadHalf, WriteHalf};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};

pub(super) enum Half<Tcp, Other> {
    Tcp(Tcp),
    Other(Other),
}

pub(super) type Reader<Stream> = Half<OwnedReadHalf, ReadHalf<Stream>>;
pub(super) type Writer<Stream> = Half<OwnedWriteHalf, WriteHalf<Stream>>;

/// It goes by the type, so that a socket is known even after a user's function has passed it on.
pub(super) fn split<Stream: AsyncRead + AsyncWrite + 'static>(
    stream: Stream,
) -> (Reader<Stream>, Writer<Stream>) {
    let mut stream = Some(stream);
    let socket = (&mut stream as &mut dyn Any).downcast_mut::<Option<TcpStream>>();
    if let Some(socket) = socket.and_then(Option::take) {
        let (reader, writer) = socket.into_split();
        return (Half::Tcp(reader), Half::Tcp(writer));
    }
    let (reader, writer) = tokio::io::split(stream.expect("only a socket is taken"));
    (Half::Other(reader), Half::Other(writer))
}

macro_rules! forward {
    ($half:ident.$method:ident($($argument:ident),*)) => {
        match $half.get_mut() {
            Half::Tcp(half) => Pin::new(half).$method($($argument),*),
            Half::Other(half) => Pin::new(half).$method($($argument),*),
        }
    };
}

impl<Stream: AsyncRead> AsyncRead for Reader<Stream> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        forward!(self.poll_read(context, buffer))
    }
}

impl<Stream: AsyncWrite> AsyncWrite for Writer<Stream> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        forward!(self.poll_write(context, bytes))
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        forward!(self.poll_write_vectored(context, slices))
    }

    fn is_write_vectored(&self) -> bool {
        match self {
            Self::Tcp(half) => half.is_write_vectored(),
            Self::Other(half) => half.is_write_vectored(),
        }
    }

    fn poll_flush(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        forward!(self.poll_flush(context))
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        forward!(self.poll_shutdown(context))
    }
}
