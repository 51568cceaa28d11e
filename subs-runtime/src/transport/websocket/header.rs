//! The header and the mask of a frame (RFC 6455, 5.2 and 5.3).

use std::io::Cursor;

use tungstenite::protocol::frame::FrameHeader;
use tungstenite::protocol::frame::coding::OpCode;

pub(super) const MAX_HEADER_BYTES: usize = 14;

/// The header of a frame that is no fragment, written at the start of `room`.
pub(super) fn write(
    room: &mut [u8; MAX_HEADER_BYTES],
    opcode: OpCode,
    len: usize,
    mask: Option<[u8; 4]>,
) -> &[u8] {
    let header = FrameHeader { opcode, mask, ..FrameHeader::default() };
    header.format(len as u64, &mut Cursor::new(&mut room[..])).expect("there is room for any");
    &room[..header.len(len as u64)]
}

/// Masks or unmasks.
pub(super) fn apply_mask(payload: &mut [u8], mask: [u8; 4]) {
    let (words, rest) = payload.as_chunks_mut();
    for word in words {
        *word = (u32::from_ne_bytes(*word) ^ u32::from_ne_bytes(mask)).to_ne_bytes();
    }
    rest.iter_mut().zip(mask).for_each(|(byte, mask)| *byte ^= mask);
}
