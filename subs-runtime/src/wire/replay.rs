//! Messages that are kept until they are acknowledged, to be sent again on a new link.

use crate::util::growth;

/// The same on both sides: of frames, and of command messages.
#[derive(Default)]
pub(crate) struct Replay {
    /// Each message after its length, oldest first.
    bytes: Vec<u8>,
    /// How many messages have been acknowledged, and how many are kept. Both are modulo 2^32.
    acknowledged: u32,
    kept: u32,
    /// Where those start that this link has not had.
    unsent: usize,
}

const PREFIX_LEN: usize = size_of::<u32>();

impl Replay {
    pub(crate) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Keeps a message that is being sent. Call it only with nothing left to send again.
    pub(crate) fn push(&mut self, message: &[u8]) {
        growth::reserve(&mut self.bytes, self.unsent + PREFIX_LEN + message.len());
        self.bytes.extend_from_slice(&(message.len() as u32).to_le_bytes());
        self.bytes.extend_from_slice(message);
        (self.kept, self.unsent) = (self.kept + 1, self.bytes.len());
    }

    fn end_of(&self, start: usize) -> usize {
        let prefix = self.bytes[start..].first_chunk().expect("a message starts here");
        start + PREFIX_LEN + u32::from_le_bytes(*prefix) as usize
    }

    /// Forgets all up to the `total`th message, and tells whether that count could be right.
    pub(crate) fn acknowledge(&mut self, total: u32) -> bool {
        let count = total.wrapping_sub(self.acknowledged);
        let Some(kept) = self.kept.checked_sub(count) else { return false };
        let len = (0..count).fold(0, |start, _| self.end_of(start));
        self.bytes.drain(..len);
        (self.acknowledged, self.kept, self.unsent) =
            (total, kept, self.unsent.saturating_sub(len));
        true
    }

    /// As `acknowledge`, on a new link: all the rest is to be sent again.
    pub(crate) fn rewind(&mut self, total: u32) -> bool {
        self.unsent = 0;
        self.acknowledge(total)
    }

    pub(crate) fn is_replaying(&self) -> bool {
        self.unsent < self.bytes.len()
    }

    /// Appends the next message that is to be sent again.
    pub(crate) fn write_next(&mut self, out: &mut Vec<u8>) {
        let (start, end) = (self.unsent + PREFIX_LEN, self.end_of(self.unsent));
        out.extend_from_slice(&self.bytes[start..end]);
        self.unsent = end;
    }

    #[cfg(feature = "tcp")]
    pub(crate) fn capacity(&self) -> usize {
        self.bytes.capacity()
    }

    #[cfg(feature = "tcp")]
    pub(crate) fn shrink(&mut self) {
        self.bytes.shrink_to_fit();
    }
}
