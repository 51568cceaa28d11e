//! What has been read from a byte stream and not yet taken.

use std::io;
use std::pin::pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::link::Demand;

const MIN_BYTES: usize = 512;
/// The buffer grows as bytes arrive, not as a header promises them.
const MAX_STEP_BYTES: usize = 64 << 10;

pub(super) struct ReadBuffer {
    bytes: Vec<u8>,
    /// How many at the front have been taken.
    taken: usize,
    demand: Demand,
}

impl ReadBuffer {
    /// Starts with `bytes` unread.
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        Self { bytes, taken: 0, demand: Demand::new() }
    }

    pub(super) fn unread(&self) -> &[u8] {
        &self.bytes[self.taken..]
    }

    pub(super) fn take(&mut self, len: usize) -> &mut [u8] {
        self.demand.note(len);
        self.taken += len;
        &mut self.bytes[self.taken - len..self.taken]
    }

    /// The last `len` bytes that were taken. They last until the next read.
    pub(super) fn last_taken(&self, len: usize) -> &[u8] {
        &self.bytes[self.taken - len..self.taken]
    }

    /// Reads once, towards having `wanted` bytes unread, which must be more than there are. Gives
    /// how many came: none at the end of the stream.
    pub(super) fn poll_read(
        &mut self,
        reader: &mut (impl AsyncRead + Unpin),
        wanted: usize,
        context: &mut Context<'_>,
    ) -> Poll<io::Result<usize>> {
        if self.taken > 0 {
            self.bytes.drain(..std::mem::take(&mut self.taken));
            self.demand.note(wanted);
            self.demand.trim(&mut self.bytes);
        }
        self.bytes.reserve((wanted.max(MIN_BYTES) - self.bytes.len()).min(MAX_STEP_BYTES));
        pin!(reader.read_buf(&mut self.bytes)).poll(context)
    }
}
