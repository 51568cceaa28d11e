//! How many connections are not sessions yet.

use std::sync::atomic::AtomicUsize;

#[derive(Default)]
pub(crate) struct Handshakes {
    pub unfinished: AtomicUsize,
    /// Connections that are being told that there are too many handshakes.
    pub turning_away: AtomicUsize,
}
