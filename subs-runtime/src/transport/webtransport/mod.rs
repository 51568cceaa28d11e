//! The WebTransport link: one reliable stream over QUIC, and datagrams beside it.
//!
//! QUIC always has TLS, so a server needs an [`Identity`], and a client a [`Trust`] in it.

mod client;
#[cfg(feature = "__internals")]
mod internals;
mod server;
mod session;

pub use client::Trust;
#[cfg(feature = "__internals")]
pub use internals::pair;
pub use server::{listen, listen_with};
pub use wtransport::tls::error::{InvalidSan, PemLoadError};
pub use wtransport::tls::{
    Certificate, CertificateChain, Identity, PrivateKey, Sha256Digest, Sha256DigestFmt,
};
