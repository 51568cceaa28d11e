//! Sets of slots as bit masks, one for each row of 64.

/// The slots in a row: one for each bit of a mask.
pub(crate) const ROW_LEN: usize = u64::BITS as usize;

/// The positions of the bits that are set, lowest first.
#[inline]
pub(crate) fn set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (mask != 0).then(|| mask.trailing_zeros() as usize % ROW_LEN);
        mask &= mask.wrapping_sub(1);
        position
    })
}

/// A slot's bit in the masks of its row.
#[inline]
pub(crate) fn bit(slot: usize) -> u64 {
    1 << (slot % ROW_LEN)
}
