//! A server's certificate: making one, and replacing it while the server runs.

use std::io;
use std::sync::{Arc, Mutex};

use wtransport::tls::client::build_default_tls_config;
use wtransport::tls::error::InvalidSan;
use wtransport::tls::rustls::crypto::CryptoProvider;
use wtransport::tls::rustls::pki_types::PrivateKeyDer;
use wtransport::tls::rustls::server::{ClientHello, ResolvesServerCert};
use wtransport::tls::rustls::sign::CertifiedKey;
use wtransport::tls::self_signed::time::{Duration, OffsetDateTime};
use wtransport::tls::{Identity, rustls};

use crate::util::lock;

/// How far behind the server's a client's clock may be.
const CLOCK_SKEW: Duration = Duration::HOUR;
/// The most that a browser allows a certificate that it trusts by its hash.
const VALIDITY_DAYS: u32 = 14;

/// Makes a certificate for these host names or addresses, for clients to trust by its hash. It is
/// valid for 14 days from an hour ago.
///
/// Prefer it to [`Identity::self_signed`], whose certificate starts now, so that a client with a
/// slow clock refuses it.
///
/// # Errors
///
/// If a name is not ASCII.
pub fn self_signed(names: impl IntoIterator<Item: AsRef<str>>) -> Result<Identity, InvalidSan> {
    Identity::self_signed_builder()
        .subject_alt_names(names)
        .not_before(OffsetDateTime::now_utc() - CLOCK_SKEW)
        .validity_days(VALIDITY_DAYS)
        .build()
}

/// An [`Identity`] that can be replaced while listeners use it. Give its
/// [`tls_config`](Self::tls_config) to [`listen_with`](super::listen_with). Clones share it.
#[derive(Clone, Debug)]
pub struct RenewableIdentity {
    current: Arc<Current>,
    provider: Arc<CryptoProvider>,
}

impl RenewableIdentity {
    /// Starts with `identity`.
    ///
    /// # Errors
    ///
    /// If its key is unusable or not its certificate's.
    pub fn new(identity: &Identity) -> io::Result<Self> {
        // The provider that wtransport was built with, which it gives out only in this way.
        let tls = build_default_tls_config(Arc::new(rustls::RootCertStore::empty()), None);
        let provider = Arc::clone(tls.crypto_provider());
        let current = Arc::new(Current(Mutex::new(certified(identity, &provider)?)));
        Ok(Self { current, provider })
    }

    /// Presents `identity` from the next handshake on. Open sessions go on.
    ///
    /// # Errors
    ///
    /// If its key is unusable or not its certificate's. The old identity then stays.
    pub fn renew(&self, identity: &Identity) -> io::Result<()> {
        let renewed = certified(identity, &self.provider)?;
        *lock(&self.current.0) = renewed;
        Ok(())
    }

    /// TLS 1.3 settings that always present the latest identity.
    pub fn tls_config(&self) -> rustls::ServerConfig {
        rustls::ServerConfig::builder_with_provider(Arc::clone(&self.provider))
            .with_protocol_versions(&[&rustls::version::TLS13])
            .expect("the providers of rustls have TLS 1.3")
            .with_no_client_auth()
            .with_cert_resolver(self.current.clone())
    }
}

fn certified(identity: &Identity, provider: &CryptoProvider) -> io::Result<Arc<CertifiedKey>> {
    let chain = identity.certificate_chain().as_slice().iter();
    let chain = chain.map(|certificate| certificate.der().to_vec().into());
    let key = PrivateKeyDer::try_from(identity.private_key().secret_der().to_vec());
    CertifiedKey::from_der(chain.collect(), key.map_err(io::Error::other)?, provider)
        .map(Arc::new)
        .map_err(io::Error::other)
}

#[derive(Debug)]
struct Current(Mutex<Arc<CertifiedKey>>);

impl ResolvesServerCert for Current {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(Arc::clone(&lock(&self.0)))
    }
}
