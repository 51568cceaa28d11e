//! Datagrams that wait for their link.

/// One tick's datagrams for one session, end to end.
#[derive(Default)]
pub(crate) struct Datagrams {
    pub(super) bytes: Vec<u8>,
    pub(super) ends: Vec<usize>,
}

impl Datagrams {
    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    pub(crate) fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    /// Adds the datagram that `write` appends.
    pub(crate) fn push(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        write(&mut self.bytes);
        self.ends.push(self.bytes.len());
    }
}
