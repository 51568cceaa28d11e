//! Reading the hub's counts.

use std::sync::atomic::Ordering::Relaxed;

use super::hub::Hub;
use crate::schema::EventSet;
use crate::stats::{CommandStats, DropStats, EventStats, HubStats, SessionStats};
use crate::wire::SessionId;

impl<Events: EventSet, Commands: EventSet, Auth> Hub<Events, Commands, Auth> {
    /// Totals for the whole hub.
    pub fn stats(&self) -> HubStats {
        HubStats {
            sessions: self.state.sessions.len(),
            entities: self.state.entities.len(),
            failed_handshakes: self.shared.failed_handshakes.load(Relaxed),
            failed_accepts: self.shared.failed_accepts.load(Relaxed),
            replay_bytes: self.shared.replay_bytes.load(Relaxed),
            ..self.state.metrics.hub
        }
    }

    /// Totals for one session, and its round-trip time.
    pub fn session_stats(&self, session: SessionId) -> Option<SessionStats> {
        self.state.session_stats(session)
    }

    /// Totals for each type of event and state, in the order of the set; and then for the answers
    /// to each type of request, under its name.
    pub fn event_stats(&self) -> &[EventStats] {
        &self.state.metrics.events
    }

    /// Totals for each type of command, in the order of the set.
    pub fn command_stats(&self) -> &[CommandStats] {
        &self.state.metrics.commands
    }

    /// Which events and states were dropped, why and how often, up to the last tick.
    pub fn drop_stats(&self) -> &[DropStats] {
        &self.state.metrics.drops
    }
}
