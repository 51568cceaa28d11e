//! Listing and closing sessions.

use super::hub::Hub;
use crate::schema::EventSet;
use crate::shared::Shutdown;
use crate::wire::{CloseCode, Closed, SessionId};

impl<Events: EventSet, Commands: EventSet, Auth> Hub<Events, Commands, Auth> {
    /// Closes `session` at the end of this tick. It gets the events that wait for it, then `code`
    /// and the first 123 bytes of `reason`. Its commands are dropped from now on, and its `Left`
    /// comes when the link has ended.
    pub fn kick(&mut self, session: SessionId, code: CloseCode, reason: &str) {
        self.state.sessions.kick(session, Closed::by_server(code, reason));
    }

    /// Runs a last tick and kicks everyone with [`CloseCode::SHUTDOWN`]. Later clients are refused.
    ///
    /// The future is ready when every link has ended, within [`Config::close_timeout`](crate::Config::close_timeout). Each
    /// session's `Left` can then be taken as usual.
    pub fn shutdown(&mut self) -> Shutdown {
        for session in self.sessions().collect::<Vec<SessionId>>() {
            self.kick(session, CloseCode::SHUTDOWN, Shutdown::REASON);
        }
        self.tick();
        self.close_all()
    }

    /// The sessions whose `Joined` has been taken and whose `Left` has not.
    pub fn sessions(&self) -> impl Iterator<Item = SessionId> {
        self.state.views.ids()
    }
}
