//! Listening for WebSocket connections.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, ToSocketAddrs};
use tungstenite::handshake::server::{Request, write_response};
use tungstenite::http::header::{CONNECTION, CONTENT_LENGTH};
use tungstenite::http::{HeaderValue, Response};
use tungstenite::protocol::Role;

use super::framing::{self, WebSocketLink};
use super::head::{self, HeadError};
use super::upgrade::{Rejection, respond};
use crate::link::{Link, LinkReceiver, LinkSender, Listener};
use crate::shared::Acceptor;
use crate::transport::origins::Origins;
use crate::transport::{halves, socket};

/// How long a rejected client has to read its answer and hang up.
const LINGER: Duration = Duration::from_secs(1);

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
    framing::link(halves::split(upgraded), Vec::new(), Role::Server)
}

/// Answers the request that comes on `stream`.
pub(super) async fn accept<Stream: AsyncRead + AsyncWrite + Send + 'static>(
    stream: Stream,
    origins: Origins,
) -> io::Result<WebSocketLink<Stream>> {
    let (mut reader, mut writer) = halves::split(stream);
    let stream = &mut tokio::io::join(&mut reader, &mut writer);
    let verdict = match head::read::<Request>(stream).await {
        Ok(head) => respond(&head.parsed, &origins).map(|response| (response, head.tail)),
        Err(HeadError::Malformed(problem)) => Err(Rejection::Malformed(problem)),
        Err(HeadError::Io(error)) => return Err(error),
    };
    match verdict {
        Ok((response, tail)) => {
            send(stream, &response, "").await?;
            Ok(framing::link((reader, writer), tail, Role::Server))
        }
        Err(rejection) => {
            // The rejection is the cause, whether or not the client stays to hear it.
            let _ = tokio::time::timeout(LINGER, reject(stream, &rejection)).await;
            Err(io::Error::other(rejection))
        }
    }
}

async fn reject(
    stream: &mut (impl AsyncRead + AsyncWrite + Unpin),
    rejection: &Rejection,
) -> io::Result<()> {
    let mut response = rejection.response();
    let len = response.body().len();
    response.headers_mut().insert(CONTENT_LENGTH, len.into());
    response.headers_mut().append(CONNECTION, HeaderValue::from_static("close"));
    send(stream, &response, response.body()).await?;
    stream.shutdown().await?;
    // Closing a socket with unread input resets it, which can destroy the answer.
    tokio::io::copy(stream, &mut tokio::io::sink()).await.map(drop)
}

async fn send<Body>(
    stream: &mut (impl AsyncWrite + Unpin),
    head: &Response<Body>,
    body: &str,
) -> io::Result<()> {
    let mut bytes = Vec::new();
    write_response(&mut bytes, head).map_err(framing::io_error)?;
    bytes.extend_from_slice(body.as_bytes());
    stream.write_all(&bytes).await?;
    stream.flush().await
}
