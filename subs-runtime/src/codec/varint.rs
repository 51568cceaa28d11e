//! LEB128: seven bits a byte, low bits first, in the shortest form only.

use super::DecodeCause;

const MORE: u8 = 0x80;

/// How many bytes `value` takes.
#[inline]
pub(crate) const fn len(value: u64) -> usize {
    (u64::BITS - (value | 1).leading_zeros()).div_ceil(7) as usize
}

#[inline]
pub(crate) fn write(out: &mut Vec<u8>, value: u64) {
    for_each_byte(value, |byte| out.push(byte));
}

#[inline(always)]
pub(super) fn for_each_byte(mut value: u64, mut push: impl FnMut(u8)) {
    while value >= u64::from(MORE) {
        push(value as u8 | MORE);
        value >>= 7;
    }
    push(value as u8);
}

/// Takes one varint off the front of `bytes`, which an error leaves as they were.
#[inline(always)]
pub(crate) fn read(bytes: &mut &[u8]) -> Result<u64, DecodeCause> {
    const LAST: usize = len(u64::MAX) - 1;
    let mut value = 0;
    for index in 0..=LAST {
        let byte = *bytes.get(index).ok_or(DecodeCause::Truncated)?;
        value |= u64::from(byte & !MORE) << (7 * index);
        if byte < MORE {
            if (index > 0 && byte == 0) || (index == LAST && byte > 1) {
                break;
            }
            *bytes = &bytes[index + 1..];
            return Ok(value);
        }
    }
    Err(DecodeCause::InvalidVarint)
}
