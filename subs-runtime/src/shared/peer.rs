//! What a handshake has found out.

use std::net::SocketAddr;

use crate::config::Config;

/// The far end of a new session.
#[derive(Clone, Copy)]
pub(crate) struct Peer {
    pub address: Option<SocketAddr>,
    pub has_datagrams: bool,
    /// The minor version of the protocol that it offers, if it has a link.
    pub minor: Option<u8>,
}

impl Peer {
    /// One with no link, which takes whatever the hub has.
    pub(crate) const LINKLESS: Self = Self { address: None, has_datagrams: false, minor: None };

    pub(crate) fn can_detach(&self, config: &Config) -> bool {
        self.minor >= Some(1) && !config.reattach_window.is_zero()
    }
}
