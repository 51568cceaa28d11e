//! All that is known of one connection, from both of its ends, and the promises made to it.

use std::collections::VecDeque;

use subs_runtime::prelude::*;
use subs_runtime::{CloseCause, Closed, SessionStats};

use crate::dialer::Dialer;
use crate::events::{Events, Order, padding};
use crate::game::Emitted;
use crate::replica::CheckedReplica;
use crate::requests::Requests;
use crate::trace::{Seen, Trace};

pub(crate) const KICK_CODE: CloseCode = CloseCode::game(4242);
pub(crate) const KICK_REASON: &str = "off you go";

/// An end that one side asked for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Parting {
    Kick,
    Leave,
    Shutdown,
}

pub(crate) struct Connection {
    pub id: usize,
    pub dialer: Dialer,
    has_window: bool,
    trace: Trace,
    /// It has met a fault for which it may be closed. Latency, split writes, lost datagrams and
    /// the server's own pauses are not such faults.
    pub is_harmed: bool,
    /// For how many steps in all it has been stalled or left unread.
    pub held_steps: u32,
    /// Garbage has entered one of its streams, which has no checksum, so what is read from it from
    /// then on proves nothing.
    pub is_garbled: bool,
    pub parting: Option<Parting>,

    // The server's end.
    pub session: Option<SessionId>,
    pub viewpoint: Option<([f32; 2], f32)>,
    /// How many events the model has routed to it, and those of them that are yet to come.
    routed: u64,
    to_come: VecDeque<u32>,
    /// The hub routes it nothing more.
    is_cut_off: bool,
    first_tick: u64,
    orders_taken: u32,
    newest_steer: u32,
    /// How many links the hub has given it.
    pub attachments: u64,
    is_detached: bool,
    pub left: Option<(CloseCode, CloseCause, String, SessionStats)>,

    // The client's end.
    pub orders_sent: u32,
    pub steers_sent: u32,
    pub requests: Requests,
    pub knows_it_is_detached: bool,
    pub answers: u32,
    pub closed: Option<Closed>,
    pub replica: CheckedReplica,
    received: u64,
    /// Events that it never got though a later one came, and how many it was told are lost.
    missed: u64,
    told_lost: u64,
    snapshots: Vec<u32>,
    newest_snapshot: u64,
    last_state: Option<u64>,
}

impl Connection {
    pub(crate) fn new(id: usize, dialer: Dialer, has_window: bool, trace: Trace) -> Self {
        Self {
            id,
            dialer,
            has_window,
            newest_steer: 0,
            attachments: 0,
            is_detached: false,
            steers_sent: 0,
            requests: Requests::default(),
            knows_it_is_detached: false,
            trace,
            is_harmed: false,
            held_steps: 0,
            is_garbled: false,
            parting: None,
            session: None,
            viewpoint: None,
            routed: 0,
            to_come: VecDeque::new(),
            is_cut_off: false,
            first_tick: 0,
            orders_taken: 0,
            left: None,
            orders_sent: 0,
            answers: 0,
            closed: None,
            replica: CheckedReplica::default(),
            received: 0,
            missed: 0,
            told_lost: 0,
            snapshots: Vec::new(),
            newest_snapshot: 0,
            last_state: None,
        }
    }

    /// Its session, between its `Joined` and its `Left`.
    pub(crate) fn present(&self) -> Option<SessionId> {
        self.session.filter(|_| self.left.is_none())
    }

    pub(crate) fn on_joined(&mut self, session: SessionId, tick: u64) {
        assert_eq!(self.session.replace(session), None, "#{} joined twice", self.id);
        (self.first_tick, self.attachments) = (tick, 1);
        self.trace.count(Seen::Session, true);
    }

    pub(crate) fn on_detached(&mut self, code: CloseCode) {
        let (id, was_detached) = (self.id, std::mem::replace(&mut self.is_detached, true));
        assert!(self.has_window && self.is_harmed && !was_detached, "#{id} is detached: {code}");
    }

    pub(crate) fn on_reattached(&mut self) {
        assert!(std::mem::take(&mut self.is_detached), "#{} returns with no break", self.id);
        self.attachments += 1;
        self.trace.count(Seen::Return, true);
    }

    pub(crate) fn on_order(&mut self, order: &Order) {
        self.on_command(order.serial);
        assert!(self.is_garbled || order.padding == padding(order.serial, order.padding.len()));
    }

    pub(crate) fn on_command(&mut self, serial: u32) {
        if !self.is_garbled {
            assert_eq!(serial, self.orders_taken, "#{}: commands come once and in order", self.id);
            self.orders_taken += 1;
            self.trace.count(Seen::Command, true);
        }
    }

    pub(crate) fn on_steer(&mut self, number: u32) {
        let is_newer = number > std::mem::replace(&mut self.newest_steer, number);
        assert!(self.is_garbled || is_newer, "#{}: a steer is stale or repeated", self.id);
        self.trace.count(Seen::Steer, true);
    }

    /// Whether all its commands have come, its last steer too, and all its requests have ended.
    pub(crate) fn is_settled(&self) -> bool {
        (self.orders_taken, self.newest_steer) == (self.orders_sent, self.steers_sent)
            && self.requests.open.is_empty()
    }

    pub(crate) fn poll_requests(&mut self) {
        if self.is_garbled {
            self.requests.open.retain(|_, pending| pending.try_take().is_none());
        } else {
            let is_kicked = self.parting == Some(Parting::Kick);
            self.received += self.requests.poll(self.id, is_kicked, &self.trace);
        }
    }

    /// Call it with the inbox empty: all that is reliable and older than an answer has been in it.
    pub(crate) fn check_answers_in_order(&self, emitted: &[Emitted]) {
        let newest = self.requests.answered.iter().max().filter(|_| !self.is_garbled);
        let older = self.to_come.iter().take_while(|&serial| Some(serial) < newest);
        let overtaken = older.copied().find(|&serial| self.is_owed(serial, emitted));
        assert_eq!(overtaken, None, "#{}: an answer has overtaken an event", self.id);
    }

    /// Whether an event that is yet to come must come.
    fn is_owed(&self, serial: u32, emitted: &[Emitted]) -> bool {
        emitted[serial as usize].is_reliable && !self.requests.answered.contains(&serial)
    }

    /// Holds the hub's totals after a tick against `fresh`, the events that the model routed in it.
    pub(crate) fn on_tick(&mut self, fresh: &[u32], stats: &SessionStats) {
        let (id, traffic) = (self.id, stats.traffic);
        assert_eq!(
            traffic.routed,
            traffic.delivered + traffic.lost + stats.waiting + traffic.abandoned,
            "#{id}: events are not conserved: {stats:?}"
        );
        // The hub does not say that it has given up on a session until the link has ended.
        self.is_cut_off |= self.is_harmed && !fresh.is_empty() && traffic.routed == self.routed;
        if !self.is_cut_off {
            self.routed += fresh.len() as u64;
            self.to_come.extend(fresh);
            // Requests that the hub drops, and those of a garbled session, have answers too.
            if self.is_garbled || self.parting == Some(Parting::Kick) {
                self.routed = traffic.routed.clamp(self.routed, self.routed + 64);
            }
        }
        assert_eq!(traffic.routed, self.routed, "#{id}: the hub and the model route differently");
        self.is_cut_off |= matches!(self.parting, Some(Parting::Kick | Parting::Shutdown));
    }

    pub(crate) fn on_incoming(&mut self, incoming: Incoming<Events>, emitted: &[Emitted]) {
        if let Incoming::Detached { .. } | Incoming::Reattached { .. } = incoming {
            self.knows_it_is_detached ^= true;
            let is_break = matches!(incoming, Incoming::Detached { .. });
            return assert_eq!(self.knows_it_is_detached, is_break, "#{}: {incoming:?}", self.id);
        }
        if self.is_garbled {
            return;
        }
        match incoming {
            Incoming::Event { tick, event, .. } => self.on_event(tick, event, emitted),
            Incoming::Lost(lost) => {
                assert!(lost.count > 0, "#{} was told of no loss", self.id);
                self.told_lost += lost.count;
                self.trace.observe((self.id, "lost", lost.count));
            }
            Incoming::State { tick, bytes, .. } => {
                let last_frame = self.last_state.replace(tick).unwrap_or(u64::MAX);
                assert_eq!(bytes[..], last_frame.to_le_bytes(), "#{}: a state never came", self.id);
                self.trace.count(Seen::State, true);
            }
            other => self.replica.apply(self.id, &other, &self.trace),
        }
    }

    fn on_event(&mut self, tick: u64, event: Events, emitted: &[Emitted]) {
        let id = self.id;
        let (serial, bytes) = match &event {
            Events::Blast(blast) => (blast.serial, &[][..]),
            Events::Notice(notice) => (notice.serial, &[][..]),
            Events::Chatter(chatter) => (chatter.serial, &chatter.padding[..]),
            Events::Parcel(parcel) => (parcel.serial, &parcel.padding[..]),
            Events::Motion(motion) => (motion.serial, &motion.padding[..]),
            state => panic!("#{id}: {state:?} came as an event"),
        };
        let original = &emitted[serial as usize];
        assert_eq!(tick, original.tick, "#{id}: event {serial} has another's tick");
        assert_eq!(bytes, padding(serial, original.padding), "#{id}: event {serial} is damaged");
        self.trace.observe((id, serial));
        if let Events::Motion(_) = event {
            return self.on_snapshot(serial, tick);
        }

        while let Some(passed) = self.to_come.pop_front_if(|next| *next < serial) {
            assert!(!self.is_owed(passed, emitted), "#{id}: reliable event {passed} never came");
            self.missed += u64::from(!emitted[passed as usize].is_answer);
        }
        assert_eq!(
            self.to_come.pop_front(),
            Some(serial),
            "#{id}: an event is out of order, repeated or not its own"
        );
        // A reliable event from the backlog may be older than some of the losses that precede it.
        let (missed, told) = (self.missed, self.told_lost);
        assert!(
            missed == told || (original.is_reliable && missed < told),
            "#{id} missed {missed} events before {serial}, but was told of {told}"
        );
        self.received += 1;
        self.answers += u32::from(matches!(event, Events::Parcel(parcel) if parcel.is_answer));
        self.trace.count(Seen::ReliableFromBacklog, missed < told);
    }

    fn on_snapshot(&mut self, serial: u32, tick: u64) {
        let id = self.id;
        assert!(
            tick >= self.first_tick.max(self.newest_snapshot),
            "#{id}: snapshot {serial} is stale"
        );
        if tick > self.newest_snapshot {
            self.snapshots.clear();
        }
        assert!(!self.snapshots.contains(&serial), "#{id}: snapshot {serial} came twice");
        self.snapshots.push(serial);
        self.newest_snapshot = tick;
        self.trace.count(Seen::Snapshot, true);
    }

    /// Judges the connection once both of its ends are over.
    pub(crate) fn check_end(&self, emitted: &[Emitted]) {
        let id = self.id;
        assert!(self.requests.open.is_empty(), "#{id}: a request never ended");
        let Some((code, cause, reason, stats)) = &self.left else {
            assert_eq!(self.session, None, "#{id} has a `Joined` and no `Left`");
            assert!(self.is_harmed, "healthy #{id} never joined: {:?}", self.closed);
            return self.trace.count(Seen::FailedHandshake, true);
        };
        let traffic = stats.traffic;
        assert_eq!((traffic.routed, stats.waiting), (self.routed, 0), "#{id} at its `Left`");
        assert_eq!(
            traffic.routed,
            traffic.delivered + traffic.lost + traffic.abandoned,
            "#{id} at its `Left`"
        );
        assert!(
            self.received <= traffic.delivered,
            "#{id} got {} events: {stats:?}",
            self.received
        );
        // A harmed link may run out of time for its last frames, and report their events lost.
        let may_be_cut = if self.is_harmed { traffic.delivered - self.received } else { 0 };
        assert!(
            self.told_lost <= traffic.lost + may_be_cut,
            "#{id} was told of {}: {stats:?}",
            self.told_lost
        );
        assert!(self.orders_taken <= self.orders_sent, "#{id}: a command that was never sent");

        let heard = self.closed.as_ref().map(|closed| (closed.code, closed.cause, &closed.reason));
        let is_blamed =
            [CloseCode::PROTOCOL_ERROR, CloseCode::MESSAGE_TOO_LARGE, CloseCode::RATE_EXCEEDED]
                .contains(code);
        assert!(self.is_garbled || !is_blamed, "#{id} kept to the protocol, but: {reason:?}");
        let is_break =
            [CloseCode::LINK_FAILED, CloseCode::SILENT, CloseCode::STALLED].contains(code);
        assert!(!(self.has_window && is_break), "#{id} did not outlive its link: {reason:?}");
        if !self.is_harmed {
            let expected = match self.parting {
                Some(Parting::Kick) => (KICK_CODE, CloseCause::Server),
                Some(Parting::Shutdown) => (CloseCode::SHUTDOWN, CloseCause::Server),
                Some(Parting::Leave) => (CloseCode::NORMAL, CloseCause::Client),
                None => panic!("healthy #{id} was closed: {code} {reason:?}"),
            };
            assert_eq!((*code, *cause), expected, "healthy #{id} was closed: {reason:?}");
            if self.parting == Some(Parting::Leave) {
                assert_eq!(
                    self.orders_taken, self.orders_sent,
                    "#{id}: its last commands never came"
                );
            } else {
                assert_eq!(
                    heard,
                    Some((*code, *cause, reason)),
                    "healthy #{id} did not get its `KICK`"
                );
                assert_eq!(traffic.abandoned, 0, "healthy #{id} did not get its last events");
            }
        }

        // Before a `KICK`, all that the hub has handed to the link has come or has been reported lost.
        let told = heard.filter(|heard| heard.1 == CloseCause::Server && !self.is_garbled);
        assert!(
            told.is_none_or(|told| told.0 == *code),
            "#{id}: the ends disagree: {told:?}, {code}"
        );
        self.trace.count(Seen::ToldAtReturn, told.is_some() && self.knows_it_is_detached);
        if told.is_some() && !self.knows_it_is_detached {
            assert_eq!(
                self.received + self.told_lost,
                traffic.delivered + traffic.lost,
                "#{id}: an event or its loss never came"
            );
            let is_cut_short = self.received < traffic.delivered;
            assert!(self.is_harmed || !is_cut_short, "#{id}: a delivered event never came");
            let is_owed = |serial: &u32| self.is_owed(*serial, emitted);
            assert!(
                traffic.abandoned > 0 || is_cut_short || !self.to_come.iter().any(is_owed),
                "#{id}: a reliable event never came"
            );
            self.trace.count(Seen::ExactAtClose, true);
        }
        self.count_outcome(*code, stats);
    }

    fn count_outcome(&self, code: CloseCode, stats: &SessionStats) {
        for (what, times) in [
            (Seen::Event, self.received),
            (Seen::LostEvent, self.told_lost),
            (Seen::HeldBack, stats.traffic.held_back),
            (Seen::Skip, stats.traffic.skips),
            (Seen::AbandonedEvent, stats.traffic.abandoned),
            (Seen::ClosedStalled, (code == CloseCode::STALLED).into()),
            (Seen::ClosedSilent, (code == CloseCode::SILENT).into()),
            (Seen::ClosedOverflow, (code == CloseCode::BACKLOG_OVERFLOW).into()),
            (Seen::ClosedMalformed, (code == CloseCode::PROTOCOL_ERROR).into()),
            (Seen::ClosedExpired, (code == CloseCode::SESSION_EXPIRED).into()),
            (Seen::ClosedBroken, (code == CloseCode::LINK_FAILED).into()),
        ] {
            self.trace.count(what, times);
        }
    }
}
