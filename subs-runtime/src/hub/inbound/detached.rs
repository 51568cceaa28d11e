//! Ends detached sessions: when their window has passed, or the hub keeps too much for them.

use std::collections::VecDeque;

use crate::config::Config;
use crate::hub::deliver::Sessions;
use crate::wire::{CloseCode, Closed, SessionId};

/// Oldest first. An entry is stale once its session has returned or left.
#[derive(Default)]
pub(crate) struct DetachedSessions(VecDeque<Detached>);

struct Detached {
    session: SessionId,
    /// Tells this break from the session's others.
    epoch: u64,
    tick: u64,
}

impl Detached {
    /// What is kept for its return, unless the entry is stale.
    fn replay_bytes(&self, sessions: &Sessions) -> Option<usize> {
        let shared = &sessions.get(self.session)?.outbox.shared;
        (shared.attachment.epoch() == self.epoch).then(|| shared.attachment.replay_bytes())
    }

    fn expire(&self, sessions: &mut Sessions, reason: &str) {
        let session = sessions.get(self.session);
        if session.is_some_and(|session| session.outbox.shared.attachment.expire(self.epoch)) {
            sessions.kick(self.session, Closed::by_server(CloseCode::SESSION_EXPIRED, reason));
        }
    }
}

impl DetachedSessions {
    pub(crate) fn add(&mut self, session: SessionId, epoch: u64, tick: u64, sessions: &Sessions) {
        if self.0.len() > 2 * sessions.len() {
            self.0.retain(|entry| entry.replay_bytes(sessions).is_some());
        }
        self.0.push_back(Detached { session, epoch, tick });
    }

    /// Call it as `tick` ends. `replay_bytes` is what all sessions keep.
    pub(crate) fn expire(
        &mut self,
        config: &Config,
        tick: u64,
        replay_bytes: usize,
        sessions: &mut Sessions,
    ) {
        let mut excess = replay_bytes.saturating_sub(config.max_total_replay_bytes);
        while let Some(entry) = self
            .0
            .pop_front_if(|entry| tick - entry.tick >= config.ticks_in(config.reattach_window))
        {
            excess = excess.saturating_sub(entry.replay_bytes(sessions).unwrap_or(0));
            entry.expire(sessions, "the client did not return in time");
        }
        for entry in &self.0 {
            if excess == 0 {
                return;
            }
            if let Some(bytes @ 1..) = entry.replay_bytes(sessions) {
                excess = excess.saturating_sub(bytes);
                entry.expire(sessions, "the server could keep no more for detached sessions");
            }
        }
    }
}
