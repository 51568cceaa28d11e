//! The hub's table of sessions, indexed by the slot in a session's id.
//!
//! It is laid out in columns, so that a usual tick reads a few dense ones and no [`Session`].

use std::sync::Arc;

use super::delivery::{Outbox, Sent};
use super::entities::Entities;
use super::growth;
use super::interest::{Interest, Sight};
use super::rate::RateLimit;
use super::seam::{Mailbox, SEATS, Shelf, bit};
use super::stats::SessionStats;
use super::view::{Followed, View};
use crate::wire::{Closed, SessionId};

pub(super) struct Session {
    pub outbox: Outbox,
    /// One for each type of command, once the session has sent any that is limited.
    pub rates: Vec<RateLimit>,
    pub commands: u64,
    pub commands_dropped: u64,
}

/// The slots of one shelf, as masks.
#[derive(Default)]
pub(super) struct Row {
    /// Known once any of them has had a session.
    pub shelf: Option<Arc<Shelf>>,
    pub occupied: u64,
    /// Those whose session must be looked at in every tick: its outbox is not settled, or it sees
    /// the whole world. A bit that is set needlessly is cleared in the slot's next turn.
    pub restless: u64,
}

#[derive(Default)]
pub(super) struct Sessions {
    views: Vec<View>,
    followed: Vec<Followed>,
    sent: Vec<Sent>,
    by_slot: Vec<Option<Session>>,
    rows: Vec<Row>,
    /// Whether any session has ever followed an entity, or seen the whole world. Until then the
    /// tick does no work for those.
    has_followers: bool,
    pub has_spectators: bool,
    len: usize,
}

/// A range of slots, which starts with a shelf's first seat.
pub(super) struct Slots<'a> {
    pub first: usize,
    pub views: &'a [View],
    pub sent: &'a mut [Sent],
    pub sessions: &'a mut [Option<Session>],
    pub rows: &'a mut [Row],
}

#[cfg(feature = "rayon")]
impl Slots<'_> {
    pub(super) fn split_at_row(self, row: usize) -> (Self, Self) {
        let (first, len) = (self.first, row * SEATS);
        let (views, other_views) = self.views.split_at(len);
        let (sent, other_sent) = self.sent.split_at_mut(len);
        let (sessions, other_sessions) = self.sessions.split_at_mut(len);
        let (rows, other_rows) = self.rows.split_at_mut(row);
        let others = Self {
            first: first + len,
            views: other_views,
            sent: other_sent,
            sessions: other_sessions,
            rows: other_rows,
        };
        (Self { first, views, sent, sessions, rows }, others)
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
    fn view(&self, id: SessionId) -> Option<&View> {
        self.views.get(id.slot()).filter(|view| view.is_of(id))
    }

    /// The session's view, as it would be if the tick ended now.
    pub(super) fn current_view(&self, id: SessionId, entities: &Entities) -> Option<View> {
        let (mut view, mut followed) = (*self.view(id)?, self.followed[id.slot()]);
        view.catch_up(&mut followed, entities);
        Some(view)
    }

    #[inline(always)]
    pub(super) fn set_interest(&mut self, id: SessionId, interest: Interest) {
        let Some(view) = self.views.get_mut(id.slot()).filter(|view| view.is_of(id)) else {
            return;
        };
        if interest.sight == Sight::Seeking {
            view.follow(interest, &mut self.followed[id.slot()]);
            self.has_followers = true;
        } else {
            view.set(interest);
        }
        if interest.sight == Sight::World {
            self.rows[id.slot() / SEATS].restless |= bit(id.slot());
            self.has_spectators = true;
        }
    }

    /// Moves each follower to where its entity is.
    pub(super) fn catch_up(&mut self, entities: &Entities) {
        if self.has_followers {
            for (view, followed) in self.views.iter_mut().zip(&mut self.followed) {
                view.catch_up(followed, entities);
            }
        }
    }

    #[inline]
    pub(super) fn contains(&self, id: SessionId) -> bool {
        self.view(id).is_some()
    }

    /// Whether owner and group events reach the session.
    #[inline]
    pub(super) fn hears_private(&self, id: SessionId) -> bool {
        self.view(id).is_some_and(|view| view.sight != Sight::None)
    }

    pub(super) fn get(&self, id: SessionId) -> Option<&Session> {
        self.view(id)?;
        self.by_slot[id.slot()].as_ref()
    }

    pub(super) fn get_mut(&mut self, id: SessionId) -> Option<&mut Session> {
        self.view(id)?;
        self.by_slot[id.slot()].as_mut()
    }

    pub(super) fn kick(&mut self, id: SessionId, closed: Closed) {
        if let Some(session) = self.get_mut(id) {
            session.outbox.kick(closed);
            self.rows[id.slot() / SEATS].restless |= bit(id.slot());
        }
    }

    pub(super) fn stats(&self, id: SessionId) -> Option<SessionStats> {
        let Session { outbox, commands, commands_dropped, .. } = self.get(id)?;
        let mut traffic = self.sent[id.slot()].traffic();
        traffic.add(&outbox.traffic);
        Some(SessionStats {
            traffic,
            waiting: outbox.waiting(),
            commands: *commands,
            commands_dropped: *commands_dropped,
            datagrams_refused: outbox.mailbox.datagrams_refused(),
            round_trip: outbox.mailbox.round_trip(),
        })
    }

    /// For each slot, its session's mailbox and the tick of its last frame.
    pub(super) fn links(&self) -> impl Iterator<Item = Option<(&Arc<Mailbox>, Option<u64>)>> {
        let slots = self.by_slot.iter().zip(&self.sent);
        slots.map(|(session, sent)| Some((&session.as_ref()?.outbox.mailbox, sent.last_frame())))
    }

    pub(super) fn all_slots(&mut self) -> Slots<'_> {
        Slots {
            first: 0,
            views: &self.views,
            sent: &mut self.sent,
            sessions: &mut self.by_slot,
            rows: &mut self.rows,
        }
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = SessionId> {
        self.views.iter().enumerate().filter_map(|(slot, view)| view.session(slot))
    }

    /// Does nothing for a session that is here already.
    pub(super) fn admit(&mut self, mailbox: Arc<Mailbox>) {
        let (id, slot) = (mailbox.session, mailbox.session.slot());
        if self.contains(id) {
            return;
        }
        if self.slots() <= slot {
            growth::extend(&mut self.views, slot + 1);
            growth::extend(&mut self.followed, slot + 1);
            growth::extend(&mut self.sent, slot + 1);
            growth::extend(&mut self.by_slot, slot + 1);
            self.rows.resize_with(slot / SEATS + 1, Row::default);
        }
        let row = &mut self.rows[slot / SEATS];
        row.shelf.get_or_insert_with(|| Arc::clone(&mailbox.shelf));
        row.occupied |= bit(slot);
        (self.views[slot], self.sent[slot]) = (View::of(id), Sent::default());
        let outbox = Outbox::new(mailbox);
        self.by_slot[slot] =
            Some(Session { outbox, rates: Vec::new(), commands: 0, commands_dropped: 0 });
        self.len += 1;
    }

    pub(super) fn remove(&mut self, id: SessionId) {
        if self.contains(id) {
            (self.views[id.slot()], self.by_slot[id.slot()]) = (View::default(), None);
            self.rows[id.slot() / SEATS].occupied &= !bit(id.slot());
            self.len -= 1;
        }
    }
}
