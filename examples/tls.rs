//! A server and a client over TLS, with a token, an admission hook and a command.
//!
//! `cargo run -p subs-examples --example tls`
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use subs_runtime::prelude::*;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::ServerName;
use tokio_rustls::rustls::{ClientConfig, RootCertStore, ServerConfig};
use tokio_rustls::{TlsAcceptor, TlsConnector};

#[derive(Debug, NetEvent)]
#[route_to_server(per_second = 2)]
struct Say {
    #[field(max = 200)]
    text: String,
}

#[derive(Debug, NetEvent)]
#[broadcast]
#[net(reliable)]
struct Said {
    account: u64,
    #[field(max = 200)]
    text: String,
}

#[derive(Debug, EventSet)]
enum Commands {
    Say(Say),
}

#[derive(Debug, EventSet)]
enum Events {
    Said(Said),
}

struct Account(u64);

/// Makes up a certificate for `localhost`, and a client that trusts it.
///
/// A real server loads its chain and key with `CertificateDer::pem_file_iter` and
/// `PrivateKeyDer::from_pem_file`, and a real client trusts its platform's roots.
fn self_signed() -> Result<(TlsAcceptor, TlsConnector), Box<dyn Error>> {
    let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let mut roots = RootCertStore::empty();
    roots.add(identity.cert.der().clone())?;
    #[allow(deprecated, reason = "for post-quantum key exchange, take `aws_lc_rs` instead")]
    let provider = Arc::new(ring::default_provider());
    let server = ServerConfig::builder_with_provider(provider.clone())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![identity.cert.into()], identity.signing_key.into())?;
    let client = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok((Arc::new(server).into(), Arc::new(client).into()))
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let (server_tls, client_tls) = self_signed()?;

    let mut hub = Hub::<Events, Commands, Account>::new(Config::default())?;
    let acceptor = hub.acceptor_with(|applicant| async move {
        // A real hook checks a signature, or asks the login service.
        match &applicant.token[..] {
            b"open sesame" => Ok(Account(7)),
            _ => Err(Refusal::new(CloseCode::UNAUTHORIZED, "unknown token")),
        }
    });
    let wrap = move |stream| server_tls.accept(stream);
    let listener = subs_runtime::tcp::listen_with("127.0.0.1:0", acceptor, wrap).await?;

    let name = ServerName::try_from("localhost")?;
    let mut client = Client::<Events, Commands>::builder()
        .token("open sesame")
        .connect_tcp_with(listener.local_addr(), |stream| client_tls.connect(name, stream))
        .await?;
    client.send(&Say { text: "hello, in private".into() })?;
    let listening = tokio::spawn(async move {
        if let Ok(Incoming::Event { event: Events::Said(said), .. }) = client.recv().await {
            println!("account {} said {:?}", said.account, said.text);
        }
        client.close().await;
    });

    let mut accounts = std::collections::HashMap::new();
    let mut clock = tokio::time::interval(Duration::from_secs(1) / 30);
    while !listening.is_finished() {
        clock.tick().await;
        while let Some(input) = hub.next_input() {
            match input {
                Input::Joined { session, auth: Account(account), .. } => {
                    accounts.insert(session, account);
                }
                Input::Command { session, command: Commands::Say(Say { text }), .. } => {
                    hub.emit(&Said { account: accounts[&session], text });
                }
                Input::Left { session, .. } => {
                    accounts.remove(&session);
                }
                _ => {}
            }
        }
        hub.tick();
    }
    hub.shutdown().await;
    Ok(())
}
