//! The length-prefixed blocks that make up `WELCOME`, `TICK` and `DATAGRAM`.

use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

use super::Malformed;
use crate::codec::varint;

/// In `WELCOME`: what a client needs to reattach. Anywhere else it is unknown.
pub(crate) const SECRET: u8 = 10;
/// In `WELCOME`: the catalog as JSON.
pub(crate) const CATALOG: u8 = 1;
/// A varint count of events that the session will never get.
pub(crate) const LOST: u8 = 2;
/// The game's own bytes.
pub(crate) const STATE: u8 = 3;
/// A varint age in ticks, then the ordered events of that tick.
pub(crate) const EVENTS: u8 = 4;
/// Unreliable events of the message's own tick.
pub(crate) const SNAPSHOTS: u8 = 5;
/// Records of the entities that the client holds from now on.
pub(crate) const ENTERED: u8 = 6;
/// Records of the states that have changed or were removed.
pub(crate) const CHANGED: u8 = 7;
/// The entities that the client holds no longer.
pub(crate) const EXITED: u8 = 8;
/// Empty: the client has every entity that it should.
pub(crate) const VIEW_COMPLETE: u8 = 9;

/// The known blocks of a frame, in their order.
pub(crate) const FRAME_ORDER: [u8; 8] =
    [LOST, STATE, ENTERED, CHANGED, EVENTS, SNAPSHOTS, EXITED, VIEW_COMPLETE];

/// The most that a block's length can say, and so the limit on any server message.
pub(crate) const MAX_LEN: usize = (1 << 24) - 1;
pub(crate) const HEADER_LEN: usize = size_of::<Header>();
/// With the longest varint that can open `LOST` and `EVENTS`.
pub(crate) const COUNTED_HEADER_LEN: usize = HEADER_LEN + varint::len(u64::MAX);

#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(C)]
struct Header {
    kind: u8,
    len: [u8; 3],
}

#[inline]
pub(crate) fn header(kind: u8, len: usize) -> [u8; HEADER_LEN] {
    debug_assert!(len <= MAX_LEN);
    let [low, middle, high, _] = (len as u32).to_le_bytes();
    zerocopy::transmute!(Header { kind, len: [low, middle, high] })
}

/// Takes one block off the front of `bytes`, giving its kind and contents.
pub(crate) fn read<'a>(bytes: &mut &'a [u8]) -> Result<(u8, &'a [u8]), Malformed> {
    const TRUNCATED: Malformed = Malformed::Truncated("a block");
    let (header, rest) = Header::ref_from_prefix(bytes).map_err(|_| TRUNCATED)?;
    let [low, middle, high] = header.len;
    let len = u32::from_le_bytes([low, middle, high, 0]) as usize;
    let (contents, rest) = rest.split_at_checked(len).ok_or(TRUNCATED)?;
    *bytes = rest;
    Ok((header.kind, contents))
}
