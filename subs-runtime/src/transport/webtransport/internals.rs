//! What the feature `__internals` adds here.

use std::io;
use std::net::SocketAddr;

use wtransport::tls::Certificate;

use super::identity::{RenewableIdentity, self_signed};
use super::trust::Trust;
use super::{client, server};
use crate::client::{Client, ClientBuilder, ConnectError};
use crate::config::Config;
use crate::link::{DatagramSender, Link, LinkReceiver, LinkSender};
use crate::schema::{EventSet, NoCommands};
use crate::transport::origins::Origins;
use crate::transport::target;

/// As `connect_webtransport`, as if the URL's host had the addresses `servers`.
pub async fn connect_at<Events: EventSet + 'static, Commands: EventSet + 'static>(
    builder: ClientBuilder<Events, Commands>,
    url: &str,
    servers: Vec<SocketAddr>,
    trust: Trust,
) -> Result<Client<Events, Commands>, ConnectError> {
    let url = target::parse(url, &["https"])?;
    let opening = client::open_at(&url, servers, trust, builder.settings.clone());
    builder.connect_once(opening).await
}

/// The server's and the client's end of a connection over loopback, for tests that need bare links.
pub async fn pair(
    config: Config,
) -> io::Result<[Link<impl LinkSender, impl LinkReceiver, impl DatagramSender>; 2]> {
    let identity = self_signed(["127.0.0.1"]).map_err(io::Error::other)?;
    let chain = identity.certificate_chain().as_slice();
    let trust = Trust::hashes(chain.iter().map(Certificate::hash));
    let tls = RenewableIdentity::new(&identity)?.tls_config();
    let endpoint = server::bind("127.0.0.1:0", tls, &config).await?;
    let url = format!("https://{}", endpoint.local_addr()?);
    let accepting = async {
        let incoming = endpoint.accept().await.ok_or(io::ErrorKind::NotConnected)?;
        server::accept(incoming, Origins::default(), config.max_datagram_bytes).await
    };
    let builder = ClientBuilder::<NoCommands>::default();
    let settings = builder.link_buffer_bytes(config.link_buffer_bytes).settings;
    Ok(tokio::try_join!(accepting, client::open(&url, trust, settings))?.into())
}
