//! The WebTransport link: one reliable stream over QUIC, and datagrams beside it.
//!
//! QUIC always has TLS, so a server needs an [`Identity`], and a client a [`Trust`] in it.

mod client;
mod identity;
#[cfg(feature = "__internals")]
mod internals;
mod server;
mod session;
mod trust;

pub use identity::{RenewableIdentity, self_signed};
#[cfg(feature = "__internals")]
pub use internals::{connect_at, pair};
pub use server::{listen, listen_with};
pub use trust::Trust;
pub use wtransport::tls::error::{InvalidSan, PemLoadError};
pub use wtransport::tls::{
    Certificate, CertificateChain, Identity, PrivateKey, Sha256Digest, Sha256DigestFmt,
};
