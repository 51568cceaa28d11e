//! The handle through which connections become sessions.

use std::fmt;
use std::net::SocketAddr;
use std::pin::Pin;
use std::sync::Arc;

use super::{Lobby, Port};
use crate::wire::{CloseCode, Closed};

type Verdict<Auth> = Pin<Box<dyn Future<Output = Result<Auth, Refusal>> + Send>>;

/// Lets connections into a hub, from any thread and without the hub being driven. Give it to a
/// listener. Get it from [`Hub::acceptor`](crate::Hub::acceptor) or
/// [`Hub::acceptor_with`](crate::Hub::acceptor_with).
pub struct Acceptor<Auth = ()> {
    pub(crate) lobby: Arc<Lobby<Auth>>,
    pub(crate) admit: Arc<dyn Fn(Applicant) -> Verdict<Auth> + Send + Sync>,
}

impl<Auth> Acceptor<Auth> {
    /// Opens a session with no link, no handshake and no admission hook.
    ///
    /// # Errors
    ///
    /// If the hub is full or has shut down.
    pub fn open(&self, auth: Auth) -> Result<Port<Auth>, Refusal> {
        Port::open(&self.lobby, auth, None, false)
    }
}

impl<Auth> Clone for Acceptor<Auth> {
    fn clone(&self) -> Self {
        Self { lobby: Arc::clone(&self.lobby), admit: Arc::clone(&self.admit) }
    }
}

impl<Auth> fmt::Debug for Acceptor<Auth> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Acceptor").finish_non_exhaustive()
    }
}

/// A client that asks to join, as the admission hook sees it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Applicant {
    /// What the client sent to identify itself. It may be empty.
    pub token: Vec<u8>,
    /// Its address, where the link has one.
    pub peer: Option<SocketAddr>,
}

/// Leaves out the token, which is a secret.
impl fmt::Debug for Applicant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Applicant").field("peer", &self.peer).finish_non_exhaustive()
    }
}

/// Why a client may not join.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct Refusal(pub(crate) Closed);

impl Refusal {
    /// The client gets `code` and the first 123 bytes of `reason`.
    pub fn new(code: CloseCode, reason: &str) -> Self {
        Self(Closed::by_server(code, reason))
    }

    /// The code that the client gets.
    pub fn code(&self) -> CloseCode {
        self.0.code
    }

    /// The reason that the client gets.
    pub fn reason(&self) -> &str {
        &self.0.reason
    }
}
