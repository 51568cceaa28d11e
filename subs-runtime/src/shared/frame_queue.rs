//! Frames that a link sends with no further tick: a burst, or a closing session's last.

use std::collections::VecDeque;

pub(crate) type FrameQueue = VecDeque<Box<dyn QueuedFrames>>;

/// One frame or more, which may be written only when their turn comes.
pub(crate) trait QueuedFrames: Send {
    /// Puts the next in the empty `out`, and tells whether another follows.
    fn write_next(&mut self, out: &mut Vec<u8>) -> bool;

    /// How many events those that are left carry, or report lost.
    #[cfg(feature = "tcp")]
    fn events(&self) -> u64;
}

/// A whole frame, and its number of events.
impl QueuedFrames for (Vec<u8>, u64) {
    fn write_next(&mut self, out: &mut Vec<u8>) -> bool {
        std::mem::swap(out, &mut self.0);
        false
    }

    #[cfg(feature = "tcp")]
    fn events(&self) -> u64 {
        self.1
    }
}
