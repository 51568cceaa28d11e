//! The WebSocket link, on a listener of its own or behind your HTTP server.
//!
//! For the first, call [`listen`], or [`listen_with`] for `wss`. For the second,
//! [`tune`](super::tcp::tune) each socket, [`respond`] to the request, and make a [`link`] of the
//! upgraded connection.

mod framing;
mod polled;
mod upgrade;

pub use tungstenite::http;
pub use upgrade::{Rejection, respond};
#[doc(hidden)]
pub use upgrade::{accept, open};

use std::io;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, ToSocketAddrs};
use tungstenite::WebSocket;
use tungstenite::protocol::Role;

use super::{Origins, socket, target};
use crate::client::{Client, ClientBuilder, ConnectError};
use crate::link::{Link, LinkReceiver, LinkSender, Listener};
use crate::schema::EventSet;
use crate::shared::Acceptor;

const SCHEMES: [&str; 2] = ["ws", "wss"];

/// Lets clients into a hub over `ws`, at any path.
///
/// # Errors
///
/// If `address` cannot be bound.
pub async fn listen<Auth: Send + 'static>(
    address: impl ToSocketAddrs,
    acceptor: Acceptor<Auth>,
    origins: Origins,
) -> io::Result<Listener> {
    let plain = |stream| std::future::ready(Ok(stream));
    listen_with(address, acceptor, origins, plain).await
}

/// As [`listen`], with each connection passed through `wrap`, such as a TLS acceptor's `accept`
/// for `wss`. That counts as part of the handshake.
///
/// # Errors
///
/// If `address` cannot be bound.
pub async fn listen_with<Auth, Wrapping, Stream>(
    address: impl ToSocketAddrs,
    acceptor: Acceptor<Auth>,
    origins: Origins,
    wrap: impl Fn(TcpStream) -> Wrapping + Send + 'static,
) -> io::Result<Listener>
where
    Auth: Send + 'static,
    Wrapping: Future<Output = io::Result<Stream>> + Send + 'static,
    Stream: AsyncRead + AsyncWrite + Send + 'static,
{
    socket::listen(address, acceptor, move |stream| {
        let (wrapping, origins) = (wrap(stream), origins.clone());
        async { accept(wrapping.await?, origins).await }
    })
    .await
}

/// Makes a link of a connection that your HTTP server has upgraded with what [`respond`] gave.
pub fn link<Stream: AsyncRead + AsyncWrite + Send + 'static>(
    upgraded: Stream,
) -> Link<impl LinkSender, impl LinkReceiver> {
    let (stream, config) = (polled::Polled::new(upgraded), Some(framing::config()));
    framing::link(WebSocket::from_raw_socket(stream, Role::Server, config))
}

impl<Events: EventSet + 'static, Commands: EventSet + 'static> ClientBuilder<Events, Commands> {
    /// Connects to a `ws://` URL.
    ///
    /// # Errors
    ///
    /// If `url` is of another kind, the server cannot be reached, or the handshake fails.
    pub async fn connect_websocket(
        self,
        url: &str,
    ) -> Result<Client<Events, Commands>, ConnectError> {
        if target::parse(url, &SCHEMES)?.scheme() == "wss" {
            return Err(target::invalid("wss:// needs TLS: use `connect_websocket_with`").into());
        }
        self.connect_websocket_with(url, |stream| std::future::ready(Ok(stream))).await
    }

    /// Connects to a `ws://` or `wss://` URL, with the connection passed through `wrap`. For `wss`
    /// that must add TLS, as a TLS connector's `connect` does.
    ///
    /// # Errors
    ///
    /// If `url` is of another kind, the server cannot be reached, `wrap` fails, or the handshake
    /// fails.
    pub async fn connect_websocket_with<Wrapping, Stream>(
        self,
        url: &str,
        wrap: impl FnOnce(TcpStream) -> Wrapping,
    ) -> Result<Client<Events, Commands>, ConnectError>
    where
        Wrapping: Future<Output = io::Result<Stream>>,
        Stream: AsyncRead + AsyncWrite + Send + 'static,
    {
        let url = target::parse(url, &SCHEMES)?;
        let connecting = socket::connect(target::address(&url), self.settings.link_buffer_bytes);
        self.connect_opening(async { open(wrap(connecting.await?).await?, url.into()).await }).await
    }
}
