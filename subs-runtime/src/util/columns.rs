//! Columns of 32-bit values, in blocks that fill a SIMD register.

use bytemuck::{Pod, Zeroable, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::simd::{Wide, compress};
use super::{ROW_LEN, growth};

pub(crate) const LANES: usize = 8;

/// One value for each of eight candidates; a float is kept as its bits.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(crate) struct Block(pub [u32; LANES]);

/// Makes `column` long enough for `len` values and for a block that is stored after the last.
#[inline]
pub(crate) fn make_room(column: &mut Vec<Block>, len: usize) -> &mut [u32] {
    cast_slice_mut(growth::at_least(column, len / LANES + 2))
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

/// A bit for each of the `values` whose `bits` are above `floor`.
#[inline(always)]
pub(crate) fn above(wide: Option<Wide>, values: &[u32; ROW_LEN], bits: u32, floor: u32) -> u64 {
    let mut mask = 0;
    match wide {
        Some(simd) => {
            for (index, &block) in values.as_chunks::<LANES>().0.iter().enumerate() {
                let values = u32x8::simd_from(simd, block) & u32x8::splat(simd, bits);
                mask |= values.simd_gt(u32x8::splat(simd, floor)).to_bitmask() << (index * LANES);
            }
        }
        None => {
            for (index, value) in values.iter().enumerate() {
                mask |= u64::from(value & bits > floor) << index;
            }
        }
    }
    mask
}
