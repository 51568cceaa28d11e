//! Puts net ids into an encoding.

use crate::codec::{EntityId, Hole, varint};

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
