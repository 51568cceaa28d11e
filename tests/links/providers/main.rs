//! A program's own use of rustls beside the WebTransport link, on either crypto provider.

use std::error::Error;

use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, NamedGroup, RootCertStore, ServerConfig};
use subs_runtime::webtransport::{self, Trust};
use subs_runtime::{Client, Config, Hub, NoCommands, Origins};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    // These builders panic unless just one provider is turned on.
    #[allow(deprecated, reason = "programs still call them")]
    let (server, client) = (ServerConfig::builder(), ClientConfig::builder());
    let groups = &server.crypto_provider().kx_groups;
    let is_post_quantum = groups.iter().any(|group| group.name() == NamedGroup::X25519MLKEM768);
    assert_eq!(is_post_quantum, cfg!(feature = "aws-lc-rs"));

    // The type is wtransport's own, so a program may pass it between the two crates.
    let identity: wtransport::Identity = webtransport::self_signed(["127.0.0.1"])?;
    let certificate = &identity.certificate_chain().as_slice()[0];
    let der = CertificateDer::from(certificate.der().to_vec());
    let key = PrivateKeyDer::try_from(identity.private_key().secret_der().to_vec())?;
    let server = server.with_no_client_auth().with_single_cert(vec![der.clone()], key)?;
    let mut roots = RootCertStore::empty();
    roots.add(der)?;
    let client = client.with_root_certificates(roots).with_no_client_auth();

    let hub = Hub::<NoCommands>::new(Config::default())?;
    for listener in [
        webtransport::listen("127.0.0.1:0", hub.acceptor(), Origins::default(), &identity).await?,
        webtransport::listen_with("127.0.0.1:0", hub.acceptor(), Origins::default(), server)
            .await?,
    ] {
        let url = format!("https://{}", listener.local_addr());
        for trust in [Trust::hashes([certificate.hash()]), client.clone().into()] {
            Client::<NoCommands>::builder().connect_webtransport(&url, trust).await?.close().await;
        }
    }
    println!("four sessions opened");
    Ok(())
}
