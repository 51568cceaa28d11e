//! Connected pairs of bare links over loopback, of every kind that the features allow.

mod erased;
mod tls;

pub use erased::{AnyLink, erase};
pub use tls::Tls;

use std::io;

use subs_runtime::{local, tcp};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpSocket, TcpStream};

/// What the kernel or QUIC may buffer each way: the default of `Config::link_buffer_bytes`.
const BUFFER_BYTES: u32 = 64 << 10;

/// A kind of link. All but `Local` do real I/O, so they do not suit a paused clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// In process.
    Local,
    /// Plain TCP.
    Tcp,
    /// TCP with TLS.
    Tls,
    /// `ws`.
    #[cfg(feature = "websocket")]
    WebSocket,
    /// `wss`.
    #[cfg(feature = "websocket")]
    SecureWebSocket,
    /// WebTransport.
    #[cfg(feature = "webtransport")]
    WebTransport,
}

impl Kind {
    /// Every kind in this build.
    pub const ALL: &[Self] = &[
        Self::Local,
        Self::Tcp,
        Self::Tls,
        #[cfg(feature = "websocket")]
        Self::WebSocket,
        #[cfg(feature = "websocket")]
        Self::SecureWebSocket,
        #[cfg(feature = "webtransport")]
        Self::WebTransport,
    ];

    /// The server's end and the client's end of a new connection.
    pub async fn pair(self) -> [AnyLink; 2] {
        let pair = async { self.over(sockets().await?).await }.await;
        pair.unwrap_or_else(|error| panic!("no {self:?} link over loopback: {error}"))
    }

    /// As `pair`, with a pipe in place of TCP, whose timers would not follow the clock. It holds as
    /// much as the kernel would at both ends.
    pub async fn pair_for_paused_clock(self) -> [AnyLink; 2] {
        let pair = self.over(tokio::io::duplex(4 * BUFFER_BYTES as usize).into()).await;
        pair.unwrap_or_else(|error| panic!("no {self:?} link over a pipe: {error}"))
    }

    async fn over(self, streams: [impl Stream; 2]) -> io::Result<[AnyLink; 2]> {
        Ok(match self {
            Self::Local => {
                let (server, client) = local::pair();
                [erase(server), erase(client)]
            }
            Self::Tcp => streams.map(tcp::link).map(erase),
            Self::Tls => tls_streams(streams).await?.map(tcp::link).map(erase),
            #[cfg(feature = "websocket")]
            Self::WebSocket => websockets(streams).await?,
            #[cfg(feature = "websocket")]
            Self::SecureWebSocket => websockets(tls_streams(streams).await?).await?,
            #[cfg(feature = "webtransport")]
            Self::WebTransport => {
                let config = subs_runtime::Config::default();
                subs_runtime::webtransport::pair(config).await?.map(erase)
            }
        })
    }
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send + 'static {}

impl<S: AsyncRead + AsyncWrite + Unpin + Send + 'static> Stream for S {}

/// The server's and the client's socket, set up as the listeners and the client do.
pub async fn sockets() -> io::Result<[TcpStream; 2]> {
    let bounded = || {
        let socket = TcpSocket::new_v4()?;
        socket.set_send_buffer_size(BUFFER_BYTES)?;
        socket.set_recv_buffer_size(BUFFER_BYTES)?;
        io::Result::Ok(socket)
    };
    let listener = bounded()?;
    listener.bind(([127, 0, 0, 1], 0).into())?;
    let listener = listener.listen(1)?;
    let client = bounded()?.connect(listener.local_addr()?).await?;
    let (server, _) = listener.accept().await?;
    server.set_nodelay(true)?;
    client.set_nodelay(true)?;
    Ok([server, client])
}

async fn tls_streams<S: Stream>(
    [server, client]: [S; 2],
) -> io::Result<[tokio_rustls::TlsStream<S>; 2]> {
    let tls = Tls::self_signed();
    let (server, client) = tokio::try_join!(tls.accept(server), tls.connect(client))?;
    Ok([server.into(), client.into()])
}

#[cfg(feature = "websocket")]
async fn websockets([server, client]: [impl Stream; 2]) -> io::Result<[AnyLink; 2]> {
    use subs_runtime::{Origins, websocket};

    let (server, client) = tokio::try_join!(
        websocket::accept(server, Origins::default()),
        websocket::open(client, "ws://localhost".into())
    )?;
    Ok([erase(server), erase(client)])
}
