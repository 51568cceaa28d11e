//! The HTTP request that opens a WebSocket, and the answer to it.

use tungstenite::Error;
use tungstenite::error::ProtocolError;
use tungstenite::handshake::server::create_response_with_body;
use tungstenite::http::header::{CONNECTION, CONTENT_TYPE, ORIGIN, UPGRADE};
use tungstenite::http::header::{SEC_WEBSOCKET_PROTOCOL, SEC_WEBSOCKET_VERSION};
use tungstenite::http::{HeaderValue, Request, Response, StatusCode};

use crate::transport::origins::Origins;

pub(super) const SUBPROTOCOL: &str = "subs";

/// Why a request may not become a link. Answer with its [`response`](Self::response). Its text
/// repeats nothing of the request.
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
    /// It asks for a version of WebSocket other than that of RFC 6455.
    #[error("the request's `Sec-WebSocket-Version` is not 13")]
    Version,
}

impl Rejection {
    /// 403 for the origin, 426 for the version, and otherwise 400.
    pub fn status(&self) -> StatusCode {
        match self {
            Self::Origin => StatusCode::FORBIDDEN,
            Self::Malformed(_) | Self::Subprotocol => StatusCode::BAD_REQUEST,
            Self::Version => StatusCode::UPGRADE_REQUIRED,
        }
    }

    /// The whole answer: the status, the headers that it calls for, and the text.
    pub fn response(&self) -> Response<String> {
        let mut response = Response::new(self.to_string());
        *response.status_mut() = self.status();
        let mut add = |name, value| {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        };
        add(CONTENT_TYPE, "text/plain; charset=utf-8");
        if *self == Self::Version {
            // RFC 6455, 4.4, and RFC 9110, 15.5.22.
            add(SEC_WEBSOCKET_VERSION, "13");
            add(UPGRADE, "websocket");
            add(CONNECTION, "upgrade");
        }
        response
    }
}

/// Checks a request that your HTTP server got, and gives the `101` response that upgrades it.
///
/// # Errors
///
/// If it is no request for WebSocket 13, comes from a page outside `origins`, or lacks the
/// subprotocol.
pub fn respond<Body>(
    request: &Request<Body>,
    origins: &Origins,
) -> Result<Response<()>, Rejection> {
    let mut response = create_response_with_body(request, || ()).map_err(|error| match error {
        Error::Protocol(ProtocolError::MissingSecWebSocketVersionHeader)
            if request.headers().contains_key(SEC_WEBSOCKET_VERSION) =>
        {
            Rejection::Version
        }
        error => Rejection::Malformed(error.to_string()),
    })?;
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
