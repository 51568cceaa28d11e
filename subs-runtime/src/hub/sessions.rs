//! The hub's table of sessions, indexed by the slot in a session's id.

use std::sync::Arc;

use super::delivery::Outbox;
use super::growth;
use super::interest::{Interest, Sight};
use super::rate::RateLimit;
use super::seam::Mailbox;
use super::stats::SessionStats;
use crate::wire::SessionId;

/// No slot is this high, so no session has this id.
const VACANT: SessionId = SessionId::new(u32::MAX, u32::MAX);

/// The part of a session that routing reads, kept apart so that it packs densely.
#[derive(Clone, Copy)]
pub(super) struct View {
    session: SessionId,
    pub interest: Interest,
}

impl View {
    fn vacant() -> Self {
        Self { session: VACANT, interest: Interest::none() }
    }
}

pub(super) struct Session {
    pub outbox: Outbox,
    /// One for each type of command, once the session has sent any that is limited.
    pub rates: Vec<RateLimit>,
    pub commands: u64,
    pub commands_dropped: u64,
}

impl Session {
    pub(super) fn stats(&self) -> SessionStats {
        SessionStats {
            traffic: self.outbox.traffic,
            waiting: self.outbox.waiting(),
            commands: self.commands,
            commands_dropped: self.commands_dropped,
            datagrams_refused: self.outbox.mailbox.datagrams_refused(),
            round_trip: self.outbox.mailbox.round_trip(),
        }
    }
}

#[derive(Default)]
pub(super) struct Sessions {
    pub views: Vec<View>,
    pub by_slot: Vec<Option<Session>>,
    /// Whether each slot must be looked at in its turn: it is vacant, behind, closing, sees the
    /// whole world, or was handed out to be changed. The others are served without that.
    restless: Vec<bool>,
    /// Whether any session has ever followed an entity, or seen the whole world. Until then the
    /// tick does no work for those.
    pub has_followers: bool,
    pub has_spectators: bool,
    len: usize,
}

/// A range of slots, which starts with a shelf's first seat.
pub(super) struct Slots<'a> {
    pub first: usize,
    pub views: &'a [View],
    pub sessions: &'a mut [Option<Session>],
    pub restless: &'a mut [bool],
}

#[cfg(feature = "rayon")]
impl Slots<'_> {
    pub(super) fn split_at(self, index: usize) -> (Self, Self) {
        let (views, sessions, restless) = (
            self.views.split_at(index),
            self.sessions.split_at_mut(index),
            self.restless.split_at_mut(index),
        );
        (
            Self { first: self.first, views: views.0, sessions: sessions.0, restless: restless.0 },
            Self {
                first: self.first + index,
                views: views.1,
                sessions: sessions.1,
                restless: restless.1,
            },
        )
    }
}

impl Sessions {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn slots(&self) -> usize {
        self.views.len()
    }

    #[inline]
    pub(super) fn interest(&self, id: SessionId) -> Option<&Interest> {
        self.views.get(id.slot()).filter(|view| view.session == id).map(|view| &view.interest)
    }

    #[inline]
    pub(super) fn set_interest(&mut self, id: SessionId, interest: Interest) {
        if let Some(view) = self.views.get_mut(id.slot()).filter(|view| view.session == id) {
            view.interest.change_to(interest);
            match interest.sight {
                Sight::World => (self.restless[id.slot()], self.has_spectators) = (true, true),
                Sight::Seeking => self.has_followers = true,
                _ => {}
            }
        }
    }

    #[inline]
    pub(super) fn contains(&self, id: SessionId) -> bool {
        self.interest(id).is_some()
    }

    /// Whether owner and group events reach the session.
    #[inline]
    pub(super) fn hears_private(&self, id: SessionId) -> bool {
        self.interest(id).is_some_and(|interest| interest.sight != Sight::None)
    }

    pub(super) fn get(&self, id: SessionId) -> Option<&Session> {
        self.interest(id)?;
        self.by_slot[id.slot()].as_ref()
    }

    pub(super) fn get_mut(&mut self, id: SessionId) -> Option<&mut Session> {
        self.interest(id)?;
        self.restless[id.slot()] = true;
        self.by_slot[id.slot()].as_mut()
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut Session> {
        self.restless.fill(true);
        self.by_slot.iter_mut().flatten()
    }

    pub(super) fn all_slots(&mut self) -> Slots<'_> {
        Slots {
            first: 0,
            views: &self.views,
            sessions: &mut self.by_slot,
            restless: &mut self.restless,
        }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = SessionId> {
        self.views.iter().map(|view| view.session).filter(|&id| id != VACANT)
    }

    /// Does nothing for a session that is here already.
    pub(super) fn admit(&mut self, mailbox: Arc<Mailbox>) {
        let id = mailbox.session;
        if self.contains(id) {
            return;
        }
        if self.slots() <= id.slot() {
            growth::reserve(&mut self.views, id.slot() + 1);
            growth::reserve(&mut self.by_slot, id.slot() + 1);
            self.views.resize(id.slot() + 1, View::vacant());
            self.restless.resize(id.slot() + 1, true);
            self.by_slot.resize_with(id.slot() + 1, || None);
        }
        self.views[id.slot()].session = id;
        let outbox = Outbox::new(mailbox);
        self.by_slot[id.slot()] =
            Some(Session { outbox, rates: Vec::new(), commands: 0, commands_dropped: 0 });
        self.len += 1;
    }

    pub(super) fn remove(&mut self, id: SessionId) -> Option<Session> {
        self.interest(id)?;
        self.views[id.slot()] = View::vacant();
        self.restless[id.slot()] = true;
        self.len -= 1;
        self.by_slot[id.slot()].take()
    }
}
