//! Listening for WebTransport sessions.

use std::io;
use std::sync::Arc;

use socket2::SockRef;
use tokio::net::{ToSocketAddrs, UdpSocket};
use wtransport::endpoint::IncomingSessionFuture;
use wtransport::quinn::crypto::rustls::QuicServerConfig;
use wtransport::quinn::{self, Endpoint, EndpointConfig, Incoming, TokioRuntime};
use wtransport::tls::{Identity, WEBTRANSPORT_ALPN, rustls};

use super::identity::RenewableIdentity;
use super::session::{self, Session, SessionLink, Side};
use crate::config::Config;
use crate::link::Listener;
use crate::shared::Acceptor;
use crate::transport::origins::Origins;
use crate::wire::CloseCode;

/// All sessions share one socket, and all acknowledge a tick at about the same time.
const SOCKET_BUFFER_BYTES: usize = 4 << 20;

/// Lets clients into a hub over WebTransport, at any path. `address` is a UDP one.
///
/// # Errors
///
/// If `address` cannot be bound, or the key of `identity` is unusable or not its certificate's.
pub async fn listen<Auth: Send + 'static>(
    address: impl ToSocketAddrs,
    acceptor: Acceptor<Auth>,
    origins: Origins,
    identity: &Identity,
) -> io::Result<Listener> {
    listen_with(address, acceptor, origins, RenewableIdentity::new(identity)?.tls_config()).await
}

/// As [`listen`], with TLS settings of your own, or those of a [`RenewableIdentity`].
/// Their ALPN protocols are replaced.
///
/// # Errors
///
/// If `address` cannot be bound, or `tls` lacks the TLS 1.3 cipher suite that QUIC starts with.
pub async fn listen_with<Auth: Send + 'static>(
    address: impl ToSocketAddrs,
    acceptor: Acceptor<Auth>,
    origins: Origins,
    tls: rustls::ServerConfig,
) -> io::Result<Listener> {
    let guard = EndpointGuard(bind(address, tls, &acceptor.hub.config).await?);
    Ok(Listener::spawn(guard.0.local_addr()?, async move {
        let EndpointGuard(endpoint) = &guard;
        let (hub, config) = (&acceptor.hub, &acceptor.hub.config);
        while let Some(incoming) = endpoint.accept().await {
            let by_address =
                config.max_handshakes_per_address.min(config.max_connects_per_second_per_address);
            let busy =
                hub.handshakes.unfinished() > config.max_handshakes / 2 || by_address != usize::MAX;
            // A peer can keep QUIC open after a failed handshake, so connections have a limit too.
            if endpoint.open_connections() >= config.max_sessions + 4 * config.max_handshakes {
                hub.count_failed_handshake(CloseCode::SERVER_BUSY);
                incoming.refuse();
            } else if busy && !incoming.remote_address_validated() {
                // A forged address cannot answer this, so it cannot use up the handshakes, or another's.
                let _ = incoming.retry();
            } else {
                let acceptor = acceptor.for_peer(incoming.remote_address());
                let opening = accept(incoming, origins.clone(), config.max_datagram_bytes);
                tokio::spawn(acceptor.serve_opening(opening));
            }
        }
    }))
}

/// An endpoint lives as long as its connections, so it must be told to take no more.
struct EndpointGuard(Endpoint);

impl Drop for EndpointGuard {
    fn drop(&mut self) {
        self.0.set_server_config(None);
    }
}

pub(super) async fn bind(
    address: impl ToSocketAddrs,
    mut tls: rustls::ServerConfig,
    config: &Config,
) -> io::Result<Endpoint> {
    tls.alpn_protocols = vec![WEBTRANSPORT_ALPN.to_vec()];
    let tls = QuicServerConfig::try_from(tls).map_err(io::Error::other)?;
    let patience = config.silence_limit.max(config.handshake_timeout) + config.close_timeout;
    let mut quic = quinn::ServerConfig::with_crypto(Arc::new(tls));
    quic.transport_config(session::transport(config.link_buffer_bytes, patience).into());

    let socket = UdpSocket::bind(address).await?.into_std()?;
    // Some systems refuse what is over their limit, and Linux caps it; less then has to do.
    let _ = SockRef::from(&socket).set_recv_buffer_size(SOCKET_BUFFER_BYTES);
    let runtime = Arc::new(TokioRuntime);
    Endpoint::new(EndpointConfig::default(), Some(quic), socket, runtime)
}

pub(super) async fn accept(
    incoming: Incoming,
    origins: Origins,
    max_datagram_bytes: usize,
) -> io::Result<SessionLink> {
    let request = IncomingSessionFuture::with_quic_incoming(incoming).await;
    let request = request.map_err(io::Error::other)?;
    if let Some(origin) = request.origin().filter(|origin| !origins.allow(origin)) {
        let problem = format!("the page's origin, {origin}, is not among the `Origins`");
        request.forbidden().await;
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, problem));
    }
    let session = Session(request.accept().await.map_err(io::Error::other)?);
    let stream = session.0.accept_bi().await.map_err(io::Error::other)?;
    Ok(session.link(stream, Side::Server { max_datagram_bytes }))
}
