//! Columns of 32-bit values, in blocks that fill a SIMD register.

use bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;

use super::simd::{Wide, compress, compress_pair};
use super::{ROW_LEN, growth};

pub(crate) const LANES: usize = 8;

/// One value for each of eight candidates; a float is kept as its bits.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Block(pub [u32; LANES]);

/// Makes `column` long enough for `len` values and for two blocks that are stored after the last.
#[inline]
pub(crate) fn make_room(column: &mut Vec<Block>, len: usize) -> &mut [u32] {
    cast_slice_mut(growth::at_least(column, len / LANES + 3))
}

/// The vector at `index` of a column of floats.
#[inline(always)]
pub(crate) fn load<S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    column: &[Block],
    index: usize,
) -> V {
    V::from_slice(simd, &cast_slice(column)[index * V::LEN..][..V::LEN])
}

/// Writes the marked values of `column` to `out` from `count` on, and says where they end.
#[inline(always)]
pub(crate) fn keep(
    wide: Option<Wide>,
    column: &[Block],
    masks: &[u8],
    out: &mut [u32],
    mut count: usize,
) -> usize {
    let (mut column, mut masks) = (&column[..masks.len()], masks);
    if let Some(widest) = wide.and_then(|wide| wide.widest) {
        while let Some((blocks, rest)) = column.split_first_chunk::<8>()
            && let Some((&eight, later)) = masks.split_first_chunk::<8>()
        {
            let ([a, b, c, d], four): ([_; 4], [u16; 4]) = (cast(*blocks), cast(eight));
            let kept = [
                compress_pair(widest, a, four[0]),
                compress_pair(widest, b, four[1]),
                compress_pair(widest, c, four[2]),
                compress_pair(widest, d, four[3]),
            ];
            (column, masks, count) = (rest, later, append(kept, four, out, count));
        }
        while let Some((&pair, rest)) = column.split_first_chunk::<2>()
            && let Some((&two, later)) = masks.split_first_chunk::<2>()
        {
            let kept = compress_pair(widest, cast(pair), cast(two));
            (column, masks, count) = (rest, later, append([kept], [cast(two)], out, count));
        }
    } else if let Some(wide) = wide {
        while let Some(([a, b, c, d], rest)) = column.split_first_chunk()
            && let Some((&four, later)) = masks.split_first_chunk::<4>()
        {
            let kept = [
                compress(wide, a.0, four[0]),
                compress(wide, b.0, four[1]),
                compress(wide, c.0, four[2]),
                compress(wide, d.0, four[3]),
            ];
            (column, masks, count) = (rest, later, append(kept, four.map(u16::from), out, count));
        }
    }
    // Asked this way, the room costs one comparison a block.
    let last_start = out.len().checked_sub(LANES).expect("room for a block");
    for (block, &mask) in column.iter().zip(masks) {
        assert!(count <= last_start);
        let out = &mut out[count..][..LANES];
        match wide {
            Some(wide) => out.copy_from_slice(&compress(wide, block.0, mask)),
            None => {
                let mut kept = 0;
                for (lane, value) in block.0.into_iter().enumerate() {
                    out[kept] = value;
                    kept += usize::from(mask >> lane & 1);
                }
            }
        }
        count += mask.count_ones() as usize;
    }
    count
}

/// Writes several compressed vectors that have all been read, since a processor may hold a read
/// back until it knows where every earlier write goes.
#[inline(always)]
fn append<const LEN: usize, const N: usize>(
    kept: [[u32; LEN]; N],
    masks: [u16; N],
    out: &mut [u32],
    count: usize,
) -> usize {
    let (out, mut len) = (&mut out[count..][..N * LEN], 0);
    for (kept, mask) in kept.iter().zip(masks) {
        out[len..][..LEN].copy_from_slice(kept);
        len += mask.count_ones() as usize;
    }
    count + len
}

/// A bit for each of the `values` whose `bits` are above `floor`.
#[inline(always)]
pub(crate) fn above(wide: Option<Wide>, values: &[u32; ROW_LEN], bits: u32, floor: u32) -> u64 {
    match wide {
        Some(Wide { widest: Some(simd), .. }) => above_vector(simd, values, bits, floor),
        Some(Wide { simd, .. }) => above_vector(simd, values, bits, floor),
        None => (values.iter().enumerate())
            .fold(0, |mask, (index, value)| mask | u64::from(value & bits > floor) << index),
    }
}

#[inline(always)]
fn above_vector<S: Simd>(simd: S, values: &[u32; ROW_LEN], bits: u32, floor: u32) -> u64 {
    let mut mask = 0;
    for (index, values) in values.chunks_exact(S::u32s::LEN).enumerate() {
        let values = S::u32s::from_slice(simd, values) & S::u32s::splat(simd, bits);
        mask |= values.simd_gt(S::u32s::splat(simd, floor)).to_bitmask() << (index * S::u32s::LEN);
    }
    mask
}
