//! From a new connection to a session, or to a refusal.

use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;

use tokio::time::{Instant, timeout, timeout_at};

use super::core::{ending_for, unknown_kind};
use super::driver;
use crate::link::{DatagramSender, Link, LinkReceiver, LinkSender};
use crate::shared::{Acceptor, Applicant, HubShared, Peer, Port, Refusal};
use crate::wire::message::{self, KICK};
use crate::wire::server_side::FromClient;
use crate::wire::{CloseCause, CloseCode, Closed, Malformed};

/// Why a connection did not become a session.
struct Failure {
    closed: Closed,
    /// A client of another major version might misread a `KICK`.
    is_other_major: bool,
}

impl From<Closed> for Failure {
    fn from(closed: Closed) -> Self {
        Self { closed, is_other_major: false }
    }
}

/// Counts as one unfinished handshake until it is dropped.
struct HandshakePermit<Auth> {
    hub: Arc<HubShared<Auth>>,
    /// Whether it is only good for being told that the server is busy.
    busy: bool,
    /// `None` once admitted.
    failure: Option<CloseCode>,
}

impl<Auth> HandshakePermit<Auth> {
    /// Saying "busy" takes a socket and some time too, so that has a limit of the same size. It is
    /// counted apart, or a crowd that is being turned away would keep everyone else out.
    fn take(hub: &Arc<HubShared<Auth>>) -> Option<Self> {
        let one_more = |count| (count < hub.config.max_handshakes).then_some(count + 1);
        let busy = (hub.handshakes.unfinished.try_update(Relaxed, Relaxed, one_more)).is_err();
        if busy && (hub.handshakes.turning_away.try_update(Relaxed, Relaxed, one_more)).is_err() {
            hub.count_failed_handshake(CloseCode::SERVER_BUSY);
            return None;
        }
        Some(Self { hub: Arc::clone(hub), busy, failure: Some(CloseCode::LINK_FAILED) })
    }
}

impl<Auth> Drop for HandshakePermit<Auth> {
    fn drop(&mut self) {
        let handshakes = &self.hub.handshakes;
        let count = if self.busy { &handshakes.turning_away } else { &handshakes.unfinished };
        count.fetch_sub(1, Relaxed);
        if let Some(code) = self.failure {
            self.hub.count_failed_handshake(code);
        }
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
        // Boxed, so that a session's task does not keep the room that its handshake needed.
        let handshake = HandshakePermit::take(&self.hub)
            .map(|permit| Box::pin(self.clone().shake_hands(permit, opening)));
        async move {
            let Some(handshake) = handshake else { return };
            if let Some((port, link)) = handshake.await {
                driver::run(port, link).await;
            }
        }
    }

    async fn shake_hands<S: LinkSender, R: LinkReceiver, D: DatagramSender>(
        self,
        mut permit: HandshakePermit<Auth>,
        opening: impl Future<Output = io::Result<Link<S, R, D>>>,
    ) -> Option<(Port<Auth>, Link<S, R, D>)> {
        let config = &self.hub.config;
        let deadline = Instant::now() + config.handshake_timeout;
        let mut link = (timeout_at(deadline, opening).await)
            .unwrap_or_else(|elapsed| {
                permit.failure = Some(CloseCode::HANDSHAKE_TIMEOUT);
                Err(elapsed.into())
            })
            .inspect_err(
                |error| tracing::debug!(error = ?error.to_string(), "a link could not be opened"),
            )
            .ok()?;
        if let Some(peer) = &mut link.peer {
            // A dual-stack socket gives an IPv4 peer as `::ffff:a.b.c.d`, which a ban list misses.
            peer.set_ip(peer.ip().to_canonical());
        }
        let outcome = if !permit.busy {
            let has_datagrams = link.datagrams.supports_unreliable();
            (timeout_at(deadline, self.greet(&mut link.receiver, link.peer, has_datagrams)).await)
                .unwrap_or_else(|_| {
                    Err(Closed::by_server(
                        CloseCode::HANDSHAKE_TIMEOUT,
                        "the handshake took too long",
                    )
                    .into())
                })
        } else {
            Err(Closed::by_server(CloseCode::SERVER_BUSY, "too many clients are connecting").into())
        };
        match outcome {
            Ok(port) => {
                permit.failure = None;
                Some((port, link))
            }
            Err(failure) => {
                let closed = &failure.closed;
                permit.failure = Some(closed.code);
                tracing::debug!(peer = ?link.peer, %closed, "handshake failed");
                let _ = timeout(config.close_timeout, refuse(link, &failure)).await;
                None
            }
        }
    }

    async fn greet(
        &self,
        receiver: &mut impl LinkReceiver,
        peer: Option<SocketAddr>,
        has_datagrams: bool,
    ) -> Result<Port<Auth>, Failure> {
        let limit = self.hub.config.max_message_bytes;
        let message = receiver.recv(limit).await.map_err(|error| ending_for(&error, limit))?;
        let (minor, token) = match FromClient::read(message) {
            Ok(FromClient::Hello { minor, token }) => (minor, token.to_vec()),
            Ok(FromClient::Unknown(kind)) => return Err(unknown_kind(kind).into()),
            Ok(_) => {
                return Err(Closed::by_server(
                    CloseCode::PROTOCOL_ERROR,
                    "the first message is not HELLO",
                )
                .into());
            }
            Err(error @ Malformed::Major(_)) => {
                return Err(Failure {
                    closed: Closed::by_server(CloseCode::VERSION_MISMATCH, error),
                    is_other_major: true,
                });
            }
            Err(error) => return Err(Closed::by_server(CloseCode::PROTOCOL_ERROR, error).into()),
        };
        let auth = self.ask_hook(Applicant { token, peer }).await.map_err(|refusal| refusal.0)?;
        let peer = Peer { address: peer, has_datagrams, minor: Some(minor) };
        Port::open(&self.hub, auth, peer).map_err(|refusal| refusal.0.into())
    }

    /// A hook that panics refuses the client, which is owed a `KICK` like any other.
    async fn ask_hook(&self, applicant: Applicant) -> Result<Auth, Refusal> {
        let mut verdict = pin!(async { (self.admit)(applicant).await });
        poll_fn(|context| {
            catch_unwind(AssertUnwindSafe(|| verdict.as_mut().poll(context))).unwrap_or_else(|_| {
                Poll::Ready(Err(Refusal::new(
                    CloseCode::INTERNAL_ERROR,
                    "the admission hook failed",
                )))
            })
        })
        .await
    }
}

async fn refuse(
    link: Link<impl LinkSender, impl LinkReceiver, impl DatagramSender>,
    failure: &Failure,
) -> io::Result<()> {
    let closed = &failure.closed;
    let Link { mut sender, mut receiver, .. } = link;
    if closed.cause == CloseCause::Link {
        return Ok(());
    }
    if !failure.is_other_major {
        sender.send(&message::close(KICK, closed)).await?;
    }
    tokio::join!(sender.close(closed.code, closed.wire_reason()), receiver.drain());
    Ok(())
}
