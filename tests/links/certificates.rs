//! WebTransport's certificates: making, trusting and renewing them.

use std::env;
use std::path::Path;
use std::time::Duration;

use subs_runtime::Origins;
use subs_runtime::webtransport::{self, Identity, RenewableIdentity, Trust};
use wtransport::tls::client::ServerHashVerification;
use wtransport::tls::rustls::client::danger::ServerCertVerifier;
use wtransport::tls::rustls::pki_types::UnixTime;

use crate::game::*;

pub(crate) fn identity() -> Identity {
    webtransport::self_signed(["localhost", "127.0.0.1"]).unwrap()
}

pub(crate) fn trust(identity: &Identity) -> Trust {
    Trust::hashes([identity.certificate_chain().as_slice()[0].hash()])
}

#[test]
fn a_self_signed_certificate_is_valid_for_14_days_from_an_hour_ago() {
    const HOUR: u64 = 60 * 60;
    const DAYS_14: u64 = 14 * 24 * HOUR;

    let before = UnixTime::now().as_secs();
    let identity = identity();
    let after = UnixTime::now().as_secs();
    let certificate = &identity.certificate_chain().as_slice()[0];
    // It has a browser's rules, the limit of 14 days among them.
    let verifier = ServerHashVerification::new([certificate.hash()]);
    let is_valid_at = |seconds| {
        let now = UnixTime::since_unix_epoch(Duration::from_secs(seconds));
        let name = "localhost".try_into().unwrap();
        verifier.verify_server_cert(&certificate.der().into(), &[], &name, &[], now).is_ok()
    };
    assert!(!is_valid_at(before - HOUR - 1));
    assert!(is_valid_at(after - HOUR));
    assert!(is_valid_at(before - HOUR + DAYS_14));
    assert!(!is_valid_at(after - HOUR + DAYS_14 + 1));
    assert!(webtransport::self_signed(["é"]).is_err());
}

#[tokio::test]
async fn a_certificate_is_renewed_on_the_same_port_with_no_session_lost() {
    let (mut hub, old, new) = (game(), identity(), identity());
    let renewable = RenewableIdentity::new(&old).unwrap();
    let tls = renewable.tls_config();
    let listener = webtransport::listen_with("127.0.0.1:0", hub.acceptor(), Origins::any(), tls);
    let listener = listener.await.unwrap();
    let url = format!("https://{}", listener.local_addr());
    let connect = |identity| player().connect_webtransport(&url, trust(identity));

    let mixed = Identity::new(new.certificate_chain().clone(), old.private_key().clone_key());
    assert!(renewable.renew(&mixed).unwrap_err().to_string().contains("KeyMismatch"));
    let early = connect(&old).await.unwrap();

    renewable.clone().renew(&new).unwrap();
    assert!(unreachable(connect(&old).await).contains("certificate"));
    play(&mut hub, early).await;
    play(&mut hub, connect(&new).await.unwrap()).await;
}

/// The client is this test run again, in a process with an environment of its own.
#[tokio::test]
async fn system_trust_obeys_the_environment_and_leaves_it_alone() {
    // Sorts last, so a variable that was removed and put back would move behind it.
    const URL: &str = "ZZ_SUBS_TEST_URL";

    if let Ok(url) = env::var(URL) {
        let environment: Vec<_> = env::vars_os().collect();
        let trust = Trust::system();
        assert!(env::vars_os().eq(environment), "the environment has changed");
        return player().connect_webtransport(&url, trust).await.unwrap().close().await;
    }

    let (mut hub, identity) = (game(), identity());
    let listener = webtransport::listen("127.0.0.1:0", hub.acceptor(), Origins::any(), &identity);
    let listener = listener.await.unwrap();
    let folder = format!("authorities-{}", std::process::id());
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(folder);
    let file = folder.join("authority.pem");
    std::fs::create_dir_all(&folder).unwrap();
    identity.certificate_chain().store_pemfile(&file).await.unwrap();

    for (variable, path) in [("SSL_CERT_FILE", &file), ("SSL_CERT_DIR", &folder)] {
        let child = tokio::process::Command::new(env::current_exe().unwrap())
            .arg("system_trust_obeys_the_environment_and_leaves_it_alone")
            .env_remove("SSL_CERT_FILE")
            .env_remove("SSL_CERT_DIR")
            .env(variable, path)
            .env(URL, format!("https://{}", listener.local_addr()))
            .output();
        let child = child.await.unwrap();
        assert!(child.status.success(), "{variable}: {}", String::from_utf8_lossy(&child.stdout));
        joined(&mut hub).await;
        left(&mut hub).await;
    }
    std::fs::remove_dir_all(folder).unwrap();
}
