//! What the hub and one session's link share.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::datagrams::Datagrams;
use super::final_frames::FinalFrames;
use super::frame::Frame;
use super::frame_slots::FrameSlots;
use crate::util::{bit, lock, register, wake};
use crate::wire::{Closed, SessionId};

const NO_ROUND_TRIP: u64 = u64::MAX;

/// No lock here is held across I/O or the user's code. Wakers are woken with no lock held, since
/// a test hub's link runs inside its waker.
pub(crate) struct SessionShared {
    pub session: SessionId,
    pub has_datagrams: bool,
    /// The minor version of the protocol that holds for it.
    pub minor: u8,
    pub frame_slots: Arc<FrameSlots>,
    /// By the link's clock, it has been unable to take a frame for the stall limit.
    overdue: AtomicBool,
    /// Lost events that no frame has told of. If the link closes the session, it tells of them.
    pub(super) untold_losses: AtomicU64,
    pub(super) control: Mutex<Control>,
    pub(super) round_trip_nanos: AtomicU64,
    datagrams_refused: AtomicU64,
    /// The cost of this session's messages that wait for `next_input`.
    pub(super) queued: AtomicUsize,
}

/// What must reach the link even while it is blocked in a send.
#[derive(Default)]
pub(super) struct Control {
    datagrams: Datagrams,
    closed: Option<Closed>,
    pub(super) final_frames: FinalFrames,
    waker: Option<Waker>,
    pub(super) queue_waker: Option<Waker>,
}

/// The hub's side.
impl SessionShared {
    pub(super) fn new(
        session: SessionId,
        frame_slots: Arc<FrameSlots>,
        has_datagrams: bool,
        minor: u8,
    ) -> Self {
        Self {
            session,
            has_datagrams,
            minor,
            frame_slots,
            overdue: AtomicBool::new(false),
            untold_losses: AtomicU64::new(0),
            control: Mutex::default(),
            round_trip_nanos: AtomicU64::new(NO_ROUND_TRIP),
            datagrams_refused: AtomicU64::new(0),
            queued: AtomicUsize::new(0),
        }
    }

    #[inline]
    pub(crate) fn is_ready(&self) -> bool {
        self.frame_slots.ready() & bit(self.session.slot()) != 0
    }

    /// Whether the link has stopped taking frames for good.
    #[inline]
    pub(crate) fn is_closing(&self) -> bool {
        self.frame_slots.is_closing(self.session.slot())
    }

    pub(crate) fn set_untold_losses(&self, count: u64) {
        self.untold_losses.store(count, Relaxed);
    }

    pub(crate) fn is_overdue(&self) -> bool {
        self.overdue.load(Relaxed)
    }

    /// Replaces any that the link has not got to: they are stale now.
    pub(crate) fn publish_datagrams(&self, write: impl FnOnce(&mut Datagrams)) {
        let mut control = lock(&self.control);
        self.count_refused_datagrams(control.datagrams.len());
        control.datagrams.clear();
        write(&mut control.datagrams);
        let waker = control.waker.take();
        drop(control);
        wake(waker);
    }

    /// Asks the link to send `final_frames` and then close. The first call stands.
    pub(crate) fn close(&self, closed: Closed, final_frames: FinalFrames) {
        let mut control = lock(&self.control);
        if control.closed.is_some() {
            return;
        }
        (control.closed, control.final_frames) = (Some(closed), final_frames);
        self.stop();
        let waker = control.waker.take();
        drop(control);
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
            let waker = lock(&self.control).queue_waker.take();
            wake(waker);
        }
    }
}

/// The link's side.
impl SessionShared {
    /// The link keeps the frame until it gives it back with `frame_sent`.
    pub(crate) fn poll_frame(&self, context: &Context<'_>) -> Poll<Frame> {
        self.frame_slots.poll_frame(self.session.slot(), context)
    }

    pub(crate) fn frame_sent(&self, frame: Frame) {
        self.frame_slots.frame_sent(self.session.slot(), frame);
    }

    pub(crate) fn next_final_frame(&self) -> Option<Frame> {
        lock(&self.control).final_frames.pop_front().map(|(frame, _)| frame)
    }

    /// Swaps this tick's datagrams into the empty `datagrams`, and is ready once the hub has closed
    /// the session.
    pub(crate) fn poll_control(
        &self,
        context: &Context<'_>,
        datagrams: &mut Datagrams,
    ) -> Poll<Closed> {
        let mut control = lock(&self.control);
        if control.datagrams.len() > 0 {
            std::mem::swap(&mut control.datagrams, datagrams);
        }
        register(&mut control.waker, context.waker());
        control.closed.clone().map_or(Poll::Pending, Poll::Ready)
    }

    pub(crate) fn closed(&self) -> Option<Closed> {
        lock(&self.control).closed.clone()
    }

    /// The link is ending, and takes no more frames.
    pub(crate) fn stop(&self) {
        self.frame_slots.set_closing(self.session.slot());
    }

    pub(crate) fn set_lag(&self, held: bool, overdue: bool) {
        self.frame_slots.set_held(self.session.slot(), held);
        self.overdue.store(overdue, Relaxed);
    }

    pub(crate) fn count_refused_datagrams(&self, count: usize) {
        if count > 0 {
            self.datagrams_refused.fetch_add(count as u64, Relaxed);
        }
    }

    pub(super) fn enqueue(&self, cost: usize) {
        self.queued.fetch_add(cost, SeqCst);
    }
}
