//! A finished frame.

/// A `TICK` message in a buffer of its own.
#[derive(Default)]
pub(crate) struct Frame(pub Vec<u8>);

impl Frame {
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.0
    }
}
