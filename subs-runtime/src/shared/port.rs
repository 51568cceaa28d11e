//! A link's hold on its session.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use super::admission::Refusal;
use super::frame_slots::FrameSlots;
use super::hub::HubShared;
use super::peer::Peer;
use super::session::SessionShared;
use super::shutdown::LinkGuard;
use crate::wire::{Closed, SessionId};

/// The far end of one session, with no link behind it: for benchmarks and recorders.
/// Get it from [`Acceptor::open`](super::Acceptor::open).
///
/// Dropping it ends the session, which is how the hub learns of each end exactly once.
pub struct Port<Auth = ()> {
    pub(crate) shared: Arc<SessionShared>,
    pub(crate) hub: Arc<HubShared<Auth>>,
    /// How the link ended, if it has said.
    ending: Option<Box<Closed>>,
    // As in `shared`, so that asking for a frame need not look there.
    frame_slots: Arc<FrameSlots>,
    slot: usize,
    _link: LinkGuard,
}

impl<Auth> Port<Auth> {
    pub(crate) fn open(
        hub: &Arc<HubShared<Auth>>,
        auth: Auth,
        peer: Peer,
    ) -> Result<Self, Refusal> {
        let (shared, link) = hub.join(auth, peer)?;
        Ok(Self {
            frame_slots: Arc::clone(&shared.frame_slots),
            slot: shared.session.slot(),
            shared,
            hub: Arc::clone(hub),
            ending: None,
            _link: link,
        })
    }

    /// The session's id.
    pub fn session(&self) -> SessionId {
        self.shared.session
    }

    /// The `WELCOME` message, which a client needs before any frame.
    pub fn welcome(&self) -> Vec<u8> {
        self.hub.welcome(&self.shared)
    }

    /// Lends the session's finished frame, a whole `TICK` message, to `consume`. Gives `None` if
    /// there is none. A burst of reliable events, or a close, can bring several frames at once.
    ///
    /// The session is skipped until its frame has been consumed. `consume` runs under a lock that
    /// the tick and other ports need: it should only copy or read, and must not use either.
    #[inline]
    pub fn consume_frame<R>(&mut self, consume: impl FnOnce(&[u8]) -> R) -> Option<R> {
        if self.frame_slots.is_filled(self.slot) {
            Some(self.frame_slots.lend_frame(self.slot, consume))
        } else if self.frame_slots.is_queued(self.slot) && !self.frame_slots.is_filled(self.slot) {
            // Asked twice, since a frame may have come just before the queue.
            let mut frame: Vec<u8> = Vec::new();
            self.shared.take_queued_frame(&mut frame).then(|| consume(&frame))
        } else {
            None
        }
    }

    /// Why the hub has closed the session, if it has. Consume its last frames, then drop the port.
    pub fn closed(&self) -> Option<Closed> {
        self.shared.closed()
    }

    /// Says how the link ended, for the `Left` that dropping the port sends.
    pub(crate) fn set_ending(&mut self, closed: Option<Closed>) {
        self.ending = closed.map(Box::new);
    }

    /// Queues the body of a `COMMANDS` message that arrived at `at` on the link's clock.
    pub(crate) fn post_commands(&self, commands: &[u8], at: Duration) {
        self.hub.post_commands(&self.shared, commands, at);
    }
}

impl<Auth> Drop for Port<Auth> {
    fn drop(&mut self) {
        self.shared.stop();
        let closed = self.ending.take().map(|closed| *closed).or_else(|| self.closed());
        self.hub.post_left(
            self.session(),
            closed.unwrap_or_else(|| Closed::by_link("the link was dropped")),
        );
    }
}

impl<Auth> fmt::Debug for Port<Auth> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Port").field("session", &self.session()).finish_non_exhaustive()
    }
}
