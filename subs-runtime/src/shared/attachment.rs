//! Whether a session has a link.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

/// The epoch of a session whose window has ended. It is odd, as for any that is detached.
const EXPIRED: u64 = u64::MAX;

#[derive(Default)]
pub(crate) struct Attachment {
    /// Whether the session outlives a broken link.
    pub can_detach: bool,
    /// Rises with each break and each return. A return and the window's end race for it.
    epoch: AtomicU64,
    /// The hub has found the link stalled, and asks it to end.
    pub(super) is_stalled: AtomicBool,
    /// The memory of the frames that are kept for a return.
    pub(super) replay_bytes: AtomicUsize,
}

impl Attachment {
    pub(super) fn new(can_detach: bool) -> Self {
        Self { can_detach, ..Self::default() }
    }

    pub(crate) fn epoch(&self) -> u64 {
        self.epoch.load(Acquire)
    }

    pub(crate) fn is_detached(&self) -> bool {
        self.epoch() % 2 == 1
    }

    pub(crate) fn replay_bytes(&self) -> usize {
        self.replay_bytes.load(Relaxed)
    }

    /// Gives the epoch of the break, unless it is detached already.
    pub(super) fn detach(&self) -> Option<u64> {
        let next = |epoch: u64| epoch.is_multiple_of(2).then(|| epoch + 1);
        self.epoch.try_update(AcqRel, Acquire, next).ok().map(|old| old + 1)
    }

    /// Tells whether that was in time.
    pub(super) fn reattach(&self) -> bool {
        self.is_stalled.store(false, Relaxed);
        self.epoch.try_update(AcqRel, Acquire, |epoch| epoch.checked_add(1)).is_ok()
    }

    /// Tells whether the break of this `epoch` still lasted.
    pub(crate) fn expire(&self, epoch: u64) -> bool {
        self.epoch.compare_exchange(epoch, EXPIRED, AcqRel, Acquire).is_ok()
    }
}
