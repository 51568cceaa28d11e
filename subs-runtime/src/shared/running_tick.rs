//! Lets a closing link wait for the tick that is running, which may still give it a frame.

use std::sync::Mutex;
use std::task::Waker;

use crate::util::lock;

/// The tick takes this lock twice, for a moment, and never waits for a link.
#[derive(Default)]
pub(crate) struct RunningTick(pub(super) Mutex<Progress>);

#[derive(Default)]
pub(super) struct Progress {
    pub started: u64,
    pub ended: u64,
    pub waiters: Vec<Waker>,
}

/// The tick runs until this is dropped.
pub(crate) struct TickGuard<'a>(&'a RunningTick);

impl RunningTick {
    pub(crate) fn start(&self) -> TickGuard<'_> {
        lock(&self.0).started += 1;
        TickGuard(self)
    }
}

impl Drop for TickGuard<'_> {
    fn drop(&mut self) {
        let mut progress = lock(&self.0.0);
        progress.ended += 1;
        let waiters = std::mem::take(&mut progress.waiters);
        drop(progress);
        waiters.into_iter().for_each(Waker::wake);
    }
}
