//! Emitting events.

use std::sync::Arc;

use super::hub::Hub;
use crate::hub::emit::Emitter;
use crate::schema::{Contains, EventSet, ToClients, ToSession};
use crate::wire::SessionId;

impl<Events: EventSet, Commands: EventSet, Auth> Hub<Events, Commands, Auth> {
    /// Sends `event`, at the end of this tick, to the sessions that its route names.
    ///
    /// An event that cannot be sent is dropped and counted; see [`drop_stats`](Self::drop_stats).
    #[inline]
    pub fn emit<E: ToClients>(&self, event: &E)
    where
        Events: Contains<E>,
    {
        self.emitter.emit(event);
    }

    /// Sends a `#[route_to_session]` event to `session` at the end of this tick.
    #[inline]
    pub fn emit_to<E: ToSession>(&self, session: SessionId, event: &E)
    where
        Events: Contains<E>,
    {
        self.emitter.emit_to(session, event);
    }

    /// A handle with which another thread or system emits.
    ///
    /// Within a tick, events are ordered by `worker` and then by call. The hub itself is worker 0.
    pub fn emitter(&mut self, worker: usize) -> Emitter<Events> {
        let new = || Emitter::new(Arc::clone(&self.tags), self.shared.config.max_emit_bytes);
        self.workers.entry(worker).or_insert_with(new).clone()
    }
}
