//! What the hub and one session's link share.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::{Shelf, bit, register};
use crate::hub::delivery::{Datagrams, Farewell, Frame};
use crate::sync::lock;
use crate::wire::{Closed, SessionId};

const NO_ROUND_TRIP: u64 = u64::MAX;

/// No lock here is held across I/O or the user's code. Wakers are woken with no lock held, since
/// a test hub's link runs inside its waker.
pub(crate) struct Mailbox {
    pub session: SessionId,
    pub has_datagrams: bool,
    pub shelf: Arc<Shelf>,
    /// By the link's clock, it has been unable to take a frame for the stall limit.
    overdue: AtomicBool,

    aside: Mutex<Aside>,
    round_trip_nanos: AtomicU64,
    datagrams_refused: AtomicU64,
    /// The cost of this session's messages that wait for `next_input`.
    queued: AtomicUsize,
}

/// What must reach the link even while it is blocked in a send.
#[derive(Default)]
struct Aside {
    datagrams: Datagrams,
    closed: Option<Closed>,
    farewell: Farewell,
    waker: Option<Waker>,
    queue_waker: Option<Waker>,
}

fn wake(waker: Option<Waker>) {
    if let Some(waker) = waker {
        waker.wake();
    }
}

/// The hub's side.
impl Mailbox {
    pub(super) fn new(session: SessionId, shelf: Arc<Shelf>, has_datagrams: bool) -> Self {
        Self {
            session,
            has_datagrams,
            shelf,
            overdue: AtomicBool::new(false),

            aside: Mutex::default(),
            round_trip_nanos: AtomicU64::new(NO_ROUND_TRIP),
            datagrams_refused: AtomicU64::new(0),
            queued: AtomicUsize::new(0),
        }
    }

    #[inline]
    pub(crate) fn is_ready(&self) -> bool {
        self.shelf.ready() & bit(self.session.slot()) != 0
    }

    pub(crate) fn is_overdue(&self) -> bool {
        self.overdue.load(Relaxed)
    }

    /// Replaces any that the link has not got to: they are stale now.
    pub(crate) fn publish_datagrams(&self, write: impl FnOnce(&mut Datagrams)) {
        let mut aside = lock(&self.aside);
        self.count_refused_datagrams(aside.datagrams.len());
        aside.datagrams.clear();
        write(&mut aside.datagrams);
        let waker = aside.waker.take();
        drop(aside);
        wake(waker);
    }

    /// Asks the link to send `farewell` and then close. The first call stands.
    pub(crate) fn close(&self, closed: Closed, farewell: Farewell) {
        let mut aside = lock(&self.aside);
        if aside.closed.is_some() {
            return;
        }
        (aside.closed, aside.farewell) = (Some(closed), farewell);
        self.stop();
        let waker = aside.waker.take();
        drop(aside);
        wake(waker);
    }

    pub(crate) fn round_trip(&self) -> Option<Duration> {
        let nanos = self.round_trip_nanos.load(Relaxed);
        (nanos != NO_ROUND_TRIP).then(|| Duration::from_nanos(nanos))
    }

    pub(crate) fn datagrams_refused(&self) -> u64 {
        self.datagrams_refused.load(Relaxed)
    }

    /// The game has taken a message of this cost.
    pub(crate) fn dequeue(&self, cost: usize, limit: usize) {
        if self.queued.fetch_sub(cost, SeqCst) >= limit {
            let waker = lock(&self.aside).queue_waker.take();
            wake(waker);
        }
    }
}

/// The link's side.
impl Mailbox {
    /// The link keeps the frame until it gives it back with `frame_sent`.
    pub(crate) fn poll_frame(&self, context: &Context<'_>) -> Poll<Frame> {
        self.shelf.poll_frame(self.session.slot(), context)
    }

    pub(crate) fn frame_sent(&self, frame: Frame) {
        self.shelf.frame_sent(self.session.slot(), frame);
    }

    pub(crate) fn next_farewell(&self) -> Option<Frame> {
        lock(&self.aside).farewell.next_frame()
    }

    #[cfg(feature = "tcp")]
    pub(crate) fn cut_farewell_short(&self) -> Option<Frame> {
        lock(&self.aside).farewell.cut_short()
    }

    /// Swaps this tick's datagrams into the empty `datagrams`, and is ready once the hub has closed
    /// the session.
    pub(crate) fn poll_aside(
        &self,
        context: &Context<'_>,
        datagrams: &mut Datagrams,
    ) -> Poll<Closed> {
        let mut aside = lock(&self.aside);
        if aside.datagrams.len() > 0 {
            std::mem::swap(&mut aside.datagrams, datagrams);
        }
        register(&mut aside.waker, context.waker());
        aside.closed.clone().map_or(Poll::Pending, Poll::Ready)
    }

    pub(crate) fn closed(&self) -> Option<Closed> {
        lock(&self.aside).closed.clone()
    }

    /// The link is ending, and takes no more frames.
    pub(crate) fn stop(&self) {
        self.shelf.set_closing(self.session.slot());
    }

    pub(crate) fn set_lag(&self, held: bool, overdue: bool) {
        self.shelf.set_held(self.session.slot(), held);
        self.overdue.store(overdue, Relaxed);
    }

    pub(crate) fn set_round_trip(&self, round_trip: Duration) {
        self.round_trip_nanos.store(round_trip.as_nanos() as u64, Relaxed);
    }

    pub(crate) fn count_refused_datagrams(&self, count: usize) {
        if count > 0 {
            self.datagrams_refused.fetch_add(count as u64, Relaxed);
        }
    }

    pub(super) fn enqueue(&self, cost: usize) {
        self.queued.fetch_add(cost, SeqCst);
    }

    /// Ready while the game has taken enough of this session's commands for more to be read.
    pub(crate) fn poll_queue_room(&self, context: &Context<'_>, limit: usize) -> Poll<()> {
        let has_room = || self.queued.load(SeqCst) < limit;
        if !has_room() {
            register(&mut lock(&self.aside).queue_waker, context.waker());
        }
        if has_room() { Poll::Ready(()) } else { Poll::Pending }
    }
}
