//! Takes bits off the front of a buffer.

use std::any::Any;

use super::{DecodeCause, EntityId, varint};

/// Reads one event.
pub struct Reader<'a> {
    rest: &'a [u8],
    len: usize,
    resolve: Option<&'a dyn Fn(u64) -> EntityId>,
    /// The index of the byte that holds sub-byte data.
    open: usize,
    /// Its unread bits, shifted down, and how many they are.
    spare_value: u8,
    spare: u32,
    pub(crate) field: &'static str,
    /// What the hub has for the command beside its bytes.
    pub(crate) context: Option<&'a dyn Any>,
}

impl<'a> Reader<'a> {
    /// Entity ids pass through as they are.
    #[inline(always)]
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        let (len, resolve, context) = (bytes.len(), None, None);
        Self { rest: bytes, len, resolve, open: 0, spare_value: 0, spare: 0, field: "", context }
    }

    /// Entity ids are what `resolve` makes of the net ids.
    #[inline]
    pub(crate) fn with_entities(bytes: &'a [u8], resolve: &'a dyn Fn(u64) -> EntityId) -> Self {
        Self { resolve: Some(resolve), ..Self::new(bytes) }
    }

    /// Ends the event, and gives the bytes after it.
    #[inline(always)]
    pub(crate) fn finish(self) -> Result<&'a [u8], DecodeCause> {
        if self.spare_value == 0 { Ok(self.rest) } else { Err(DecodeCause::SpareBits) }
    }

    /// How many bytes have been read, the open one included.
    #[inline(always)]
    pub(crate) fn position(&self) -> usize {
        self.len - self.rest.len()
    }

    /// The index of a byte that is partly read, and how many of its bits are.
    pub(crate) fn open_byte(&self) -> Option<(usize, u32)> {
        (self.spare > 0).then_some((self.open, 8 - self.spare))
    }

    #[inline(always)]
    pub(crate) fn bits_left(&self) -> u64 {
        self.rest.len() as u64 * 8 + u64::from(self.spare)
    }

    /// Reads a value of `count` bits, at most 64.
    #[inline(always)]
    pub(crate) fn bits(&mut self, count: u32) -> Result<u64, DecodeCause> {
        let (whole, rest) = (count / 8, count % 8);
        let mut low = [0; 8];
        low[..whole as usize].copy_from_slice(self.take(whole as usize)?);
        let low = u64::from_le_bytes(low);
        if rest == 0 {
            return Ok(low);
        }
        let mut pool = u32::from(self.spare_value);
        if rest > self.spare {
            self.open = self.position();
            pool |= u32::from(self.take(1)?[0]) << self.spare;
            self.spare += 8;
        }
        self.spare -= rest;
        self.spare_value = (pool >> rest) as u8;
        Ok(low | u64::from(pool & ((1 << rest) - 1)) << (8 * whole))
    }

    #[inline(always)]
    pub(crate) fn varint(&mut self) -> Result<u64, DecodeCause> {
        varint::read(&mut self.rest)
    }

    #[inline(always)]
    pub(crate) fn take(&mut self, len: usize) -> Result<&'a [u8], DecodeCause> {
        let Some((taken, rest)) = self.rest.split_at_checked(len) else {
            std::hint::cold_path();
            return Err(DecodeCause::Truncated);
        };
        self.rest = rest;
        Ok(taken)
    }

    /// Reads the length of text, bytes or a list.
    #[inline(always)]
    pub(crate) fn length(&mut self, max: usize) -> Result<usize, DecodeCause> {
        usize::try_from(self.varint()?).ok().filter(|&len| len <= max).ok_or(DecodeCause::TooLong)
    }

    #[inline(always)]
    pub(super) fn entity(&mut self) -> Result<EntityId, DecodeCause> {
        let id = self.varint()?;
        Ok(self.resolve.map_or(EntityId::new(id), |resolve| resolve(id)))
    }

    /// Reads which of an enum's `count` variants follows. The caller refuses one past the last.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn variant(&mut self, count: u64) -> Result<u64, DecodeCause> {
        self.bits(super::index_bits(count - 1))
    }
}
