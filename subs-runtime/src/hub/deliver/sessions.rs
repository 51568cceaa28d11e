//! The hub's table of sessions, indexed by the slot in a session's id.
//!
//! It is laid out in columns, so that a usual tick reads a few dense ones and no [`Session`].

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::frame_counters::FrameCounters;
use super::outbox::Outbox;
use super::row::Row;
use crate::hub::world::{Sight, View};
use crate::shared::SessionShared;
use crate::stats::SessionStats;
use crate::util::{ROW_LEN, bit, growth};
use crate::wire::{Closed, SessionId};

pub(crate) struct Session {
    pub outbox: Outbox,
    pub commands: u64,
    pub commands_dropped: u64,
}

#[derive(Default)]
pub(crate) struct Sessions {
    sent: Vec<FrameCounters>,
    by_slot: Vec<Option<Session>>,
    rows: Vec<Row>,
    len: usize,
}

/// A range of slots, which starts with a row's first.
pub(crate) struct Slots<'a> {
    pub first: usize,
    pub views: &'a [View],
    pub sent: &'a mut [FrameCounters],
    pub sessions: &'a mut [Option<Session>],
    pub rows: &'a mut [Row],
}

/// What a turn by the outbox needs of one slot.
pub(super) struct Visited<'a> {
    /// Its position in its shard.
    pub index: usize,
    pub session: Option<&'a mut Session>,
    /// That of its row.
    pub needs_visit: &'a mut u64,
    pub sees_all: bool,
}

impl Slots<'_> {
    #[inline]
    pub(super) fn visited(&mut self, index: usize) -> Visited<'_> {
        Visited {
            index,
            session: self.sessions[index].as_mut(),
            needs_visit: &mut self.rows[index / ROW_LEN].needs_visit,
            sees_all: self.views[index].sight == Sight::World,
        }
    }

    #[cfg(feature = "rayon")]
    pub(crate) fn split_at_row(self, row: usize) -> (Self, Self) {
        let (first, len) = (self.first, row * ROW_LEN);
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
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub(crate) fn get(&self, id: SessionId) -> Option<&Session> {
        self.by_slot.get(id.slot())?.as_ref().filter(|session| session.outbox.shared.session == id)
    }

    pub(crate) fn get_mut(&mut self, id: SessionId) -> Option<&mut Session> {
        self.by_slot
            .get_mut(id.slot())?
            .as_mut()
            .filter(|session| session.outbox.shared.session == id)
    }

    pub(crate) fn kick(&mut self, id: SessionId, closed: Closed) {
        if let Some(session) = self.get_mut(id) {
            session.outbox.kick(closed);
            self.visit(id);
        }
    }

    /// Takes the session off the fast path for its next turn.
    pub(crate) fn visit(&mut self, id: SessionId) {
        self.rows[id.slot() / ROW_LEN].needs_visit |= bit(id.slot());
    }

    pub(crate) fn stats(&self, id: SessionId) -> Option<SessionStats> {
        let Session { outbox, commands, commands_dropped, .. } = self.get(id)?;
        let mut traffic = self.sent[id.slot()].traffic();
        traffic.add(&outbox.traffic);
        Some(SessionStats {
            traffic,
            waiting: outbox.waiting(),
            commands: *commands,
            commands_dropped: *commands_dropped,
            datagrams_refused: outbox.shared.datagrams_refused(),
            round_trip: outbox.shared.round_trip(),
            is_detached: outbox.shared.attachment.is_detached(),
        })
    }

    /// The tick that a command's `seen` stands for, or the last that was sent if it claims more.
    pub(crate) fn seen_tick(&self, id: SessionId, seen: u64) -> Option<u64> {
        let shared = &self.get(id)?.outbox.shared;
        let claimed = shared.welcome_tick.load(Relaxed).saturating_add(seen.checked_sub(1)?);
        Some(claimed.min(self.sent[id.slot()].last_frame().max(shared.last_datagram_tick())?))
    }

    /// For each slot, what its session shares with its link, and the tick of its last frame.
    pub(crate) fn links(&self) -> impl Iterator<Item = Option<(&Arc<SessionShared>, Option<u64>)>> {
        let slots = self.by_slot.iter().zip(&self.sent);
        slots.map(|(session, sent)| Some((&session.as_ref()?.outbox.shared, sent.last_frame())))
    }

    pub(crate) fn all_slots<'a>(&'a mut self, views: &'a [View]) -> Slots<'a> {
        Slots {
            first: 0,
            views,
            sent: &mut self.sent,
            sessions: &mut self.by_slot,
            rows: &mut self.rows,
        }
    }

    /// Does nothing for a session that is here already.
    pub(crate) fn admit(&mut self, shared: Arc<SessionShared>) {
        let (id, slot) = (shared.session, shared.session.slot());
        if self.get(id).is_some() {
            return;
        }
        if self.by_slot.len() <= slot {
            growth::extend(&mut self.sent, slot + 1);
            growth::extend(&mut self.by_slot, slot + 1);
            self.rows.resize_with(slot / ROW_LEN + 1, Row::default);
        }
        let row = &mut self.rows[slot / ROW_LEN];
        row.frame_slots.get_or_insert_with(|| Arc::clone(&shared.frame_slots));
        row.occupied |= bit(slot);
        self.sent[slot] = FrameCounters::default();
        let outbox = Outbox::new(shared);
        self.by_slot[slot] = Some(Session { outbox, commands: 0, commands_dropped: 0 });
        self.len += 1;
    }

    /// Frees the buffers that hold nothing.
    pub(crate) fn shrink(&mut self) {
        self.by_slot.iter_mut().flatten().for_each(|session| session.outbox.shrink());
        self.rows.iter().flat_map(|row| &row.frame_slots).for_each(|slots| slots.shrink());
    }

    pub(crate) fn remove(&mut self, id: SessionId) {
        if self.get(id).is_some() {
            self.by_slot[id.slot()] = None;
            self.rows[id.slot() / ROW_LEN].occupied &= !bit(id.slot());
            self.len -= 1;
        }
    }
}
