//! Connecting over WebTransport.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::Pin;
use std::sync::Arc;

use wtransport::config::{DnsLookupFuture, DnsResolver};
use wtransport::quinn::{self, crypto::rustls::QuicClientConfig};
use wtransport::tls::client::{ServerHashVerification, build_default_tls_config};
use wtransport::tls::{Sha256Digest, WEBTRANSPORT_ALPN, build_native_cert_store, rustls};
use wtransport::{ClientConfig, Endpoint};

use super::session::{self, Session, SessionLink, Side};
use crate::client::{Client, ClientBuilder, ConnectError, Settings};
use crate::schema::EventSet;
use crate::transport::target;

/// Which servers a client believes. Make one from TLS settings of your own for a private authority.
#[derive(Clone, Debug)]
pub struct Trust(Arc<rustls::ClientConfig>);

impl Trust {
    /// Those that the system's certificate authorities vouch for. This reads them from disk, so
    /// clone the result for many clients.
    pub fn system() -> Self {
        build_default_tls_config(Arc::new(build_native_cert_store()), None).into()
    }

    /// Those whose certificate has one of these hashes, as with a browser's
    /// `serverCertificateHashes`. It must be ECDSA P-256 and valid for at most two weeks, as
    /// [`Identity::self_signed`](super::Identity::self_signed) makes it.
    pub fn hashes(hashes: impl IntoIterator<Item = Sha256Digest>) -> Self {
        let verifier = Arc::new(ServerHashVerification::new(hashes));
        build_default_tls_config(Arc::new(rustls::RootCertStore::empty()), Some(verifier)).into()
    }
}

/// Replaces the ALPN protocols.
impl From<rustls::ClientConfig> for Trust {
    fn from(mut tls: rustls::ClientConfig) -> Self {
        tls.alpn_protocols = vec![WEBTRANSPORT_ALPN.to_vec()];
        Self(Arc::new(tls))
    }
}

impl<Events: EventSet + 'static, Commands: EventSet + 'static> ClientBuilder<Events, Commands> {
    /// Connects to an `https://` URL over WebTransport. A name is reached at its IPv4 address if
    /// it has one.
    ///
    /// # Errors
    ///
    /// If `url` is of another kind, the server cannot be reached or is not trusted, or the
    /// handshake fails.
    pub async fn connect_webtransport(
        self,
        url: &str,
        trust: Trust,
    ) -> Result<Client<Events, Commands>, ConnectError> {
        let opening = open(url, trust, self.settings.clone());
        self.connect_opening(opening).await
    }
}

/// The address is looked up before the socket is made, which must be of its family.
#[derive(Debug)]
struct Resolved(SocketAddr);

impl DnsResolver for Resolved {
    fn resolve(&self, _: &str) -> Pin<Box<dyn DnsLookupFuture>> {
        Box::pin(std::future::ready(Ok(Some(self.0))))
    }
}

pub(super) async fn open(url: &str, trust: Trust, settings: Settings) -> io::Result<SessionLink> {
    let url = target::parse(url, &["https"])?;
    let server = (tokio::net::lookup_host(target::address(&url)).await?)
        .min_by_key(SocketAddr::is_ipv6)
        .ok_or_else(|| target::invalid("the URL's host has no address"))?;
    let local: IpAddr = match server {
        SocketAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        SocketAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };

    let tls = QuicClientConfig::try_from(trust.0).map_err(io::Error::other)?;
    let patience = (settings.silence_limit.max(settings.handshake_timeout))
        .saturating_add(settings.close_timeout);
    let mut quic = quinn::ClientConfig::new(Arc::new(tls));
    quic.transport_config(session::transport(settings.link_buffer_bytes, patience).into());
    let mut config = ClientConfig::builder()
        .with_bind_address(SocketAddr::new(local, 0))
        .build_with_quic_config(quic);
    config.set_dns_resolver(Resolved(server));

    let connection = Endpoint::client(config)?.connect(url.as_str()).await;
    let session = Session(connection.map_err(io::Error::other)?);
    let opening = session.0.open_bi().await.map_err(io::Error::other)?;
    let stream = opening.await.map_err(io::Error::other)?;
    Ok(session.link(stream, Side::Client))
}
