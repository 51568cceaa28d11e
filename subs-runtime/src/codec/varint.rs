//! LEB128: seven bits a byte, low bits first, in the shortest form only.

use super::DecodeCause;

/// The bit of a byte that says another follows.
pub(super) const MORE: u8 = 0x80;

/// How many bytes `value` takes.
#[inline]
pub(crate) const fn len(value: u64) -> usize {
    (u64::BITS - (value | 1).leading_zeros()).div_ceil(7) as usize
}

#[inline]
pub(crate) fn write(out: &mut Vec<u8>, mut value: u64) {
    while value >= u64::from(MORE) {
        out.push(value as u8 | MORE);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Takes one varint off the front of `bytes`, which an error leaves as they were.
#[inline(always)]
pub(crate) fn read(bytes: &mut &[u8]) -> Result<u64, DecodeCause> {
    let group = |byte: u8, index: u32| u64::from(byte & !MORE) << (7 * index);
    // Spelt out for the lengths that most ids and counts have. A last byte of 0 is not shortest.
    let (value, rest) = match **bytes {
        [a @ ..MORE, ref rest @ ..] => (group(a, 0), rest),
        [a, b @ 1..MORE, ref rest @ ..] => (group(a, 0) | group(b, 1), rest),
        [a, b @ MORE..=u8::MAX, c @ 1..MORE, ref rest @ ..] => {
            (group(a, 0) | group(b, 1) | group(c, 2), rest)
        }
        _ => {
            let value = read_any(bytes)?;
            (value, &bytes[len(value)..])
        }
    };
    *bytes = rest;
    Ok(value)
}

#[cold]
fn read_any(bytes: &[u8]) -> Result<u64, DecodeCause> {
    const LONGEST: usize = len(u64::MAX);
    let mut value = 0;
    for index in 0..LONGEST {
        let byte = *bytes.get(index).ok_or(DecodeCause::Truncated)?;
        value |= u64::from(byte & !MORE) << (7 * index);
        if byte < MORE {
            let overflows = index == LONGEST - 1 && byte > 1;
            if overflows || len(value) != index + 1 {
                break;
            }
            return Ok(value);
        }
    }
    Err(DecodeCause::InvalidVarint)
}
