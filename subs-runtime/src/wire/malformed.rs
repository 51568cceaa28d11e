//! What can be wrong with a peer's message.

use super::version::MAJOR;

/// Why a peer's message could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Malformed {
    #[error("an empty message")]
    Empty,
    #[error("{0} is cut short")]
    Truncated(&'static str),
    #[error("{0} is invalid")]
    Invalid(&'static str),
    #[error("a block of kind {0} is out of place")]
    OutOfPlace(u8),
    #[error("the peer speaks protocol version {0}, not {ours}", ours = MAJOR)]
    Major(u8),
}
