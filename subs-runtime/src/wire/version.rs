//! The version of the protocol.

/// Peers with different major versions cannot talk.
pub(crate) const MAJOR: u8 = 1;
/// Rises with additions that an older peer may ignore.
pub(crate) const MINOR: u8 = 0;
