//! The messages that cross a link, as `docs/wire.md` specifies them.

pub(crate) mod block;
mod close;
pub(crate) mod message;
pub(crate) mod ping;
mod session_id;

pub use close::{CloseCause, CloseCode, Closed};
pub use session_id::SessionId;

use crate::codec::{EntityId, Hole, varint};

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
    #[error("unknown message kind {0}")]
    UnknownKind(u8),
    #[error("the peer speaks protocol version {0}, not {ours}", ours = message::MAJOR)]
    Major(u8),
}

/// Appends `bytes[range]` to `out`, with a net id in each of its holes.
#[inline]
pub(crate) fn fill_holes(
    bytes: &[u8],
    range: std::ops::Range<usize>,
    holes: &[Hole],
    net_id: impl Fn(EntityId) -> u64,
    out: &mut Vec<u8>,
) {
    let mut copied = range.start;
    for hole in holes {
        out.extend_from_slice(&bytes[copied..hole.offset]);
        varint::write(out, net_id(hole.entity));
        copied = hole.offset;
    }
    out.extend_from_slice(&bytes[copied..range.end]);
}
