//! From a new connection to a session, or to a refusal.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use tokio::time::{Instant, timeout, timeout_at};

use super::{DatagramSender, Link, LinkReceiver, LinkSender, RecvError, pump};
use crate::hub::seam::{Acceptor, Applicant, Lobby, Port};
use crate::wire::message::{self, FromClient, KICK};
use crate::wire::{CloseCause, CloseCode, Closed, Malformed};

/// Counts as one unfinished handshake until it is dropped.
struct Ticket<Auth> {
    lobby: Arc<Lobby<Auth>>,
    /// How many were unfinished before this one.
    ahead: usize,
    admitted: bool,
}

impl<Auth> Ticket<Auth> {
    fn take(lobby: &Arc<Lobby<Auth>>) -> Self {
        Self {
            ahead: lobby.handshakes.fetch_add(1, Relaxed),
            lobby: Arc::clone(lobby),
            admitted: false,
        }
    }
}

impl<Auth> Drop for Ticket<Auth> {
    fn drop(&mut self) {
        self.lobby.handshakes.fetch_sub(1, Relaxed);
        self.lobby
            .failed_handshakes
            .fetch_add(u64::from(!self.admitted), Relaxed);
    }
}

impl<Auth: Send + 'static> Acceptor<Auth> {
    /// Runs one connection, from its handshake to its end. Spawn the future on tokio; dropping it
    /// drops the link.
    pub fn serve<S: LinkSender, R: LinkReceiver, D: DatagramSender>(
        &self,
        link: Link<S, R, D>,
    ) -> impl Future<Output = ()> + Send + use<Auth, S, R, D> {
        self.serve_opening(std::future::ready(Ok(link)))
    }

    /// As [`serve`](Self::serve), for a link with a handshake of its own, such as TLS. `opening`
    /// counts against the hub's limits on handshakes from this call on.
    pub fn serve_opening<S: LinkSender, R: LinkReceiver, D: DatagramSender, Opening>(
        &self,
        opening: Opening,
    ) -> impl Future<Output = ()> + Send + use<Auth, S, R, D, Opening>
    where
        Opening: Future<Output = io::Result<Link<S, R, D>>> + Send,
    {
        let ticket = Ticket::take(&self.lobby);
        // Saying "busy" takes a socket and some time too, so that has a limit of the same size.
        let worth_an_answer = ticket.ahead / 2 < self.lobby.config.max_handshakes;
        // Boxed, so that a session's task does not keep the room that its handshake needed.
        let handshake =
            worth_an_answer.then(|| Box::pin(self.clone().shake_hands(ticket, opening)));
        async move {
            let Some(handshake) = handshake else { return };
            if let Some((port, link)) = handshake.await {
                pump::run(port, link).await;
            }
        }
    }

    async fn shake_hands<S: LinkSender, R: LinkReceiver, D: DatagramSender>(
        self,
        mut ticket: Ticket<Auth>,
        opening: impl Future<Output = io::Result<Link<S, R, D>>>,
    ) -> Option<(Port<Auth>, Link<S, R, D>)> {
        let config = &self.lobby.config;
        let deadline = Instant::now() + config.handshake_timeout;
        let mut link = (timeout_at(deadline, opening).await)
            .unwrap_or_else(|elapsed| Err(elapsed.into()))
            .inspect_err(
                |error| tracing::debug!(error = ?error.to_string(), "a link could not be opened"),
            )
            .ok()?;
        let outcome = if ticket.ahead < config.max_handshakes {
            let has_datagrams = link.datagrams.supports_unreliable();
            (timeout_at(
                deadline,
                self.greet(&mut link.receiver, link.peer, has_datagrams),
            )
            .await)
                .unwrap_or_else(|_| {
                    Err(Closed::by_server(
                        CloseCode::HANDSHAKE_TIMEOUT,
                        "the handshake took too long",
                    ))
                })
        } else {
            Err(Closed::by_server(
                CloseCode::SERVER_BUSY,
                "too many clients are connecting",
            ))
        };
        match outcome {
            Ok(port) => {
                ticket.admitted = true;
                Some((port, link))
            }
            Err(closed) => {
                tracing::debug!(peer = ?link.peer, %closed, "handshake failed");
                let _ = timeout(config.close_timeout, refuse(link, &closed)).await;
                None
            }
        }
    }

    async fn greet(
        &self,
        receiver: &mut impl LinkReceiver,
        peer: Option<SocketAddr>,
        has_datagrams: bool,
    ) -> Result<Port<Auth>, Closed> {
        let limit = self.lobby.config.max_message_bytes;
        let message = receiver
            .recv(limit)
            .await
            .map_err(|error| ending_for(&error, limit))?;
        let token = match FromClient::read(message) {
            Ok(FromClient::Hello { token }) => token.to_vec(),
            Ok(_) => {
                return Err(Closed::by_server(
                    CloseCode::PROTOCOL_ERROR,
                    "the first message is not HELLO",
                ));
            }
            Err(error @ Malformed::Major(_)) => {
                return Err(Closed::by_server(CloseCode::VERSION_MISMATCH, error));
            }
            Err(error) => return Err(Closed::by_server(CloseCode::PROTOCOL_ERROR, error)),
        };
        let auth = (self.admit)(Applicant { token, peer })
            .await
            .map_err(|refusal| refusal.0)?;
        Port::open(&self.lobby, auth, peer, has_datagrams).map_err(|refusal| refusal.0)
    }
}

/// How a connection ends when receiving fails.
pub(super) fn ending_for(error: &RecvError, limit: usize) -> Closed {
    match error {
        RecvError::TooLarge => Closed::by_server(
            CloseCode::MESSAGE_TOO_LARGE,
            format_args!("a message of over {limit} bytes"),
        ),
        RecvError::Ended | RecvError::Io(_) => Closed::by_link(error),
    }
}

async fn refuse(
    link: Link<impl LinkSender, impl LinkReceiver, impl DatagramSender>,
    closed: &Closed,
) -> io::Result<()> {
    let Link {
        mut sender,
        mut receiver,
        ..
    } = link;
    if closed.cause == CloseCause::Link {
        return Ok(());
    }
    // A client of another major version might misread a `KICK`.
    if closed.code != CloseCode::VERSION_MISMATCH {
        sender.send(&message::farewell(KICK, closed)).await?;
    }
    tokio::join!(
        sender.close(closed.code, closed.wire_reason()),
        receiver.drain()
    );
    Ok(())
}
