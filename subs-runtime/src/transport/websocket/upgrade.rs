//! The HTTP request that opens a WebSocket, and the answer to it.

use std::future::poll_fn;
use std::io;
use std::task::Poll;

use tokio::io::{AsyncRead, AsyncWrite};
use tungstenite::client::IntoClientRequest;
use tungstenite::handshake::server::{self, Callback, ErrorResponse};
use tungstenite::handshake::{HandshakeError, HandshakeRole, MidHandshake};
use tungstenite::{ClientHandshake, ClientRequestBuilder, ServerHandshake};

use super::framing;
use super::http::header::{ORIGIN, SEC_WEBSOCKET_PROTOCOL};
use super::http::{HeaderValue, Request, Response, StatusCode};
use super::polled::Polled;
use crate::Origins;
use crate::link::{Link, LinkReceiver, LinkSender};

const SUBPROTOCOL: &str = "subs";

/// Why a request may not become a link. Answer with its [`status`](Self::status) and its text,
/// which repeats nothing of the request.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Rejection {
    /// It does not ask for a WebSocket as RFC 6455 says.
    #[error("not a WebSocket request: {0}")]
    Malformed(String),
    /// It comes from a page that is not among the [`Origins`].
    #[error("the page's origin is not among the server's `Origins`")]
    Origin,
    /// It does not offer the subprotocol `subs`.
    #[error("the request does not offer the subprotocol `subs`")]
    Subprotocol,
}

impl Rejection {
    /// 403 for the origin, and otherwise 400.
    pub fn status(&self) -> StatusCode {
        match self {
            Self::Origin => StatusCode::FORBIDDEN,
            Self::Malformed(_) | Self::Subprotocol => StatusCode::BAD_REQUEST,
        }
    }
}

/// Checks a request that your HTTP server got, and gives the `101` response that upgrades it.
///
/// # Errors
///
/// If it is no WebSocket request, comes from a page outside `origins`, or lacks the subprotocol.
pub fn respond<Body>(
    request: &Request<Body>,
    origins: &Origins,
) -> Result<Response<()>, Rejection> {
    let mut response = server::create_response_with_body(request, || ())
        .map_err(|error| Rejection::Malformed(error.to_string()))?;
    let values = |name| {
        let values = request.headers().get_all(name).into_iter();
        values.map(|value| value.to_str().unwrap_or_default())
    };
    if let Some(origin) = values(ORIGIN).find(|origin| !origins.allow(origin)) {
        tracing::debug!(?origin, "refused a page that is not among the `Origins`");
        return Err(Rejection::Origin);
    }
    if !values(SEC_WEBSOCKET_PROTOCOL)
        .flat_map(|list| list.split(','))
        .any(|offer| offer.trim() == SUBPROTOCOL)
    {
        return Err(Rejection::Subprotocol);
    }
    let chosen = HeaderValue::from_static(SUBPROTOCOL);
    response.headers_mut().insert(SEC_WEBSOCKET_PROTOCOL, chosen);
    Ok(response)
}

struct Check(Origins);

impl Callback for Check {
    fn on_request(
        self,
        request: &Request<()>,
        _: Response<()>,
    ) -> Result<Response<()>, ErrorResponse> {
        respond(request, &self.0).map_err(|rejection| {
            let mut response = Response::new(Some(rejection.to_string()));
            *response.status_mut() = rejection.status();
            response
        })
    }
}

/// Answers the request that comes on `stream`. Public for tests that need a bare link.
pub async fn accept<S: AsyncRead + AsyncWrite + Send + 'static>(
    stream: S,
    origins: Origins,
) -> io::Result<Link<impl LinkSender, impl LinkReceiver>> {
    let config = Some(framing::config());
    let handshake = ServerHandshake::start(Polled::new(stream), Check(origins), config);
    finish(handshake).await.map(framing::link)
}

/// Asks for `url` on `stream`. Public for tests that need a bare link.
pub async fn open<S: AsyncRead + AsyncWrite + Send + 'static>(
    stream: S,
    url: String,
) -> io::Result<Link<impl LinkSender, impl LinkReceiver>> {
    let handshake = ClientRequestBuilder::new(url.parse().map_err(io::Error::other)?)
        .with_sub_protocol(SUBPROTOCOL)
        .into_client_request()
        .and_then(|request| {
            ClientHandshake::start(Polled::new(stream), request, Some(framing::config()))
        })
        .map_err(framing::io_error)?;
    Ok(framing::link(finish(handshake).await?.0))
}

async fn finish<Role: HandshakeRole<InternalStream = Polled>>(
    handshake: MidHandshake<Role>,
) -> io::Result<Role::FinalResult> {
    let mut unfinished = Some(handshake);
    poll_fn(|context| {
        let mut handshake = unfinished.take().expect("not polled once it is ready");
        let stream = handshake.get_mut().get_mut();
        stream.waker.clone_from(context.waker());
        match handshake.handshake() {
            Ok(done) => Poll::Ready(Ok(done)),
            Err(HandshakeError::Failure(error)) => Poll::Ready(Err(framing::io_error(error))),
            Err(HandshakeError::Interrupted(handshake)) => {
                unfinished = Some(handshake);
                Poll::Pending
            }
        }
    })
    .await
}
