//! What the feature `__internals` adds here.

use std::io;

use super::client::{self, Trust};
use super::{Certificate, Identity, server};
use crate::link::{DatagramSender, Link, LinkReceiver, LinkSender};
use crate::{ClientBuilder, Config, NoCommands, Origins};

/// The server's and the client's end of a connection over loopback, for tests that need bare links.
pub async fn pair(
    config: Config,
) -> io::Result<[Link<impl LinkSender, impl LinkReceiver, impl DatagramSender>; 2]> {
    let identity = Identity::self_signed(["127.0.0.1"]).map_err(io::Error::other)?;
    let chain = identity.certificate_chain().as_slice();
    let trust = Trust::hashes(chain.iter().map(Certificate::hash));
    let endpoint = server::bind("127.0.0.1:0", server::tls_for(&identity)?, &config).await?;
    let url = format!("https://{}", endpoint.local_addr()?);
    let accepting = async {
        let incoming = endpoint.accept().await.ok_or(io::ErrorKind::NotConnected)?;
        server::accept(incoming, Origins::default(), config.max_datagram_bytes).await
    };
    let builder = ClientBuilder::<NoCommands>::default();
    let settings = builder.link_buffer_bytes(config.link_buffer_bytes).settings;
    Ok(tokio::try_join!(accepting, client::open(&url, trust, settings))?.into())
}
