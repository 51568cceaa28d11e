//! One session's turn in a tick: a frame, a skip, or its close.

use std::sync::Arc;

use super::context::TickContext;
use super::frame::FrameWriter;
use super::pending::PendingEvents;
use super::scratch::Scratch;
use super::shard_counters::ShardCounters;
use crate::hub::replicate::{RawState, StateTurn};
use crate::shared::{FrameQueue, SessionShared};
use crate::stats::Traffic;
use crate::wire::block::{self, COUNTED_HEADER_LEN};
use crate::wire::{CloseCode, Closed};

pub(crate) struct Outbox {
    skips_in_a_row: u64,
    /// All but what the session's [`FrameCounters`](super::FrameCounters) counts.
    pub traffic: Traffic,
    pub shared: Arc<SessionShared>,
    phase: Phase,
    /// Whether `pending` has anything.
    behind: bool,
    /// Made at the first skip, and then kept for its buffers.
    pending: Option<Box<PendingEvents>>,
    snapshot_rotation: usize,
}

enum Phase {
    Open,
    /// Still routed in this tick, at whose end it gets its final frames.
    Kicked(Box<Closed>),
    /// Only waits for its link to end.
    Closed,
}

impl Outbox {
    pub(crate) fn new(shared: Arc<SessionShared>) -> Self {
        Self {
            shared,
            phase: Phase::Open,
            behind: false,
            pending: None,
            skips_in_a_row: 0,
            snapshot_rotation: 0,
            traffic: Traffic::default(),
        }
    }

    pub(crate) fn waiting(&self) -> u64 {
        self.pending.as_ref().map_or(0, |pending| pending.waiting() as u64)
    }

    pub(crate) fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Open)
    }

    /// The first kick stands. The session needs a visit, to get its final frames.
    pub(crate) fn kick(&mut self, closed: Closed) {
        if self.is_open() {
            self.phase = Phase::Kicked(Box::new(closed));
        }
    }

    /// Gives up all that waits, and says how many events that was.
    pub(crate) fn abandon(&mut self) -> u64 {
        let Some(pending) = &mut self.pending else {
            return 0;
        };
        let abandoned = pending.abandon();
        self.behind = !pending.is_empty();
        abandoned as u64
    }

    /// Whether it is open and up to date, so that only new events or state can give it work. One
    /// that was skipped is not, until its link has been found ready.
    pub(super) fn is_settled(&self) -> bool {
        self.is_open() && !self.behind && self.skips_in_a_row == 0
    }

    /// `index` is the session's slot.
    pub(super) fn deliver(
        &mut self,
        context: &TickContext<'_>,
        index: usize,
        heard: &[u32],
        state: RawState<'_>,
        typed: Option<&mut StateTurn<'_>>,
        scratch: &mut Scratch,
    ) {
        if matches!(self.phase, Phase::Closed) {
            return;
        }
        let (fresh, snapshots) = context.events.split(heard);
        let counters = &mut scratch.counters;
        if self.shared.is_closing() || self.behind && !self.expire(context, counters) {
            self.abandon_with(fresh, counters);
            snapshots.iter().for_each(|&event| counters.count_lost(context.events.kind_of(event)));
            let cut = snapshots.len() as u64;
            counters.count(&mut self.traffic, |traffic| traffic.snapshots_cut += cut);
        } else {
            if !snapshots.is_empty() {
                let (rotation, traffic) = (&mut self.snapshot_rotation, &mut self.traffic);
                let shared = &self.shared;
                scratch.snapshots.choose(context, snapshots, rotation, shared, traffic, counters);
            }
            let has_news = !fresh.is_empty()
                || self.behind
                || state.needs_attention()
                || typed.is_some()
                || scratch.snapshots.block_len() > 0;
            let state = match state {
                RawState::Written(state) => Some(state),
                RawState::NotAsked => self.shared.is_ready().then_some(&[][..]),
                RawState::Skipped => None,
            };
            match (state, has_news) {
                (Some(state), true) => self.send(context, index, fresh, state, typed, scratch),
                (Some(_), false) => self.skips_in_a_row = 0,
                (None, true) => self.skip(context, fresh, scratch),
                (None, false) => {}
            }
        }
        self.share_losses();
        if !self.is_open() || self.is_burst_due(context) {
            scratch.unfinished.push(index);
        }
    }

    /// A burst follows a frame, which has the entities that it may name, unless it cannot wait.
    fn is_burst_due(&self, context: &TickContext<'_>) -> bool {
        let pending = self.pending.as_ref().filter(|_| self.behind);
        pending.and_then(|pending| pending.burst_tick()).is_some_and(|tick| {
            (self.skips_in_a_row == 0 || context.tick + 1 - tick >= context.log.depth())
                && context.has_room_for_bursts
                && self.shared.burst_bytes() < context.config.max_burst_bytes.div_ceil(8)
        })
    }

    /// Hands the link what must follow this tick's frame: a burst, or the close.
    #[cold]
    pub(super) fn finish(&mut self, context: &TickContext<'_>, counters: &mut ShardCounters) {
        let is_due = self.is_burst_due(context) && !self.shared.is_closing();
        if let Some(pending) = self.pending.as_mut().filter(|_| is_due) {
            let room =
                context.config.max_frame_bytes.min(self.shared.event_room().unwrap_or(usize::MAX));
            let allowance = room.saturating_mul(context.log.depth() as usize);
            let (frames, bytes) =
                pending.take_as_burst(context, allowance, &mut self.traffic, counters);
            self.behind = !pending.is_empty();
            self.share_losses();
            self.shared.send_burst(frames, bytes);
        }
        if !self.is_open() {
            self.close(context, counters);
        }
    }

    /// Frees what was kept for its buffers.
    pub(super) fn shrink(&mut self) {
        self.pending.take_if(|pending| pending.is_empty());
    }

    fn share_losses(&self) {
        if let Some(pending) = &self.pending {
            self.shared.set_untold_losses(pending.untold());
        }
    }

    /// Lets go of what has left the log, and tells whether the session has survived that.
    fn expire(&mut self, context: &TickContext<'_>, counters: &mut ShardCounters) -> bool {
        let overflowed = self
            .pending
            .as_mut()
            .is_some_and(|pending| pending.expire(context, &mut self.traffic, counters).is_err());
        if overflowed {
            let reason = "too many reliable events were waiting";
            self.kick(Closed::by_server(CloseCode::BACKLOG_OVERFLOW, reason));
        }
        !overflowed
    }

    #[inline(always)]
    fn send(
        &mut self,
        context: &TickContext<'_>,
        index: usize,
        fresh: &[u32],
        state: &[u8],
        mut typed: Option<&mut StateTurn<'_>>,
        scratch: &mut Scratch,
    ) {
        let Scratch { arena, snapshots, counters, .. } = scratch;
        let mut cap = context.config.max_frame_bytes - snapshots.block_len();
        let frame = &mut arena.writer;
        frame.start_frame(context.tick);
        self.write_losses(frame);
        if !state.is_empty() {
            frame.push_block(block::STATE, |frame| frame.push(state));
        }
        if let Some(turn) = &mut typed {
            cap -= context.lanes.run(
                #[inline(always)]
                |wide| frame.open_state(wide, turn),
            );
        }
        if let Some(room) = self.shared.event_room() {
            // However slow the link, the next event goes.
            let waiting = self.pending.as_mut().and_then(|pending| pending.next_len(context));
            let next = waiting.or(fresh.first().map(|&event| context.events.len_of(event)));
            let room = room.max(COUNTED_HEADER_LEN + next.unwrap_or(0));
            cap = cap.min(frame.len().saturating_add(room));
        }
        self.write_waiting(context, frame, cap, counters);
        let (mut sent, mut bytes) = (0, 0);
        if !self.behind {
            (sent, bytes) = frame.push_events(context.lanes, 0, context.events, fresh, cap);
        }

        if snapshots.block_len() > 0 {
            snapshots.write(context, frame, &mut self.traffic, counters);
        }
        counters.count_fresh(context.events, &fresh[..sent], bytes);
        self.skips_in_a_row = 0;
        self.defer(context, &fresh[sent..], counters);
        if let Some(turn) = typed {
            frame
                .close_state(turn, self.pending.as_mut().and_then(|pending| pending.oldest_tick()));
        }
        arena.end_frame(index, sent);
    }

    fn write_losses(&mut self, frame: &mut FrameWriter) {
        if let Some(pending) = self.pending.as_deref_mut().filter(|_| self.behind) {
            pending.write_losses(frame);
        }
    }

    /// Writes the events that have waited, as many as fit under `cap`.
    fn write_waiting(
        &mut self,
        context: &TickContext<'_>,
        frame: &mut FrameWriter,
        cap: usize,
        counters: &mut ShardCounters,
    ) {
        if let Some(pending) = self.pending.as_deref_mut().filter(|_| self.behind) {
            let written = pending.write_events(context, frame, cap, counters);
            counters.count(&mut self.traffic, |traffic| traffic.delivered += written as u64);
            self.behind = !pending.is_empty();
        }
    }

    fn defer(&mut self, context: &TickContext<'_>, events: &[u32], counters: &mut ShardCounters) {
        if !events.is_empty() {
            counters.count(&mut self.traffic, |traffic| traffic.routed += events.len() as u64);
            self.pending.get_or_insert_default().push(context, events);
            self.behind = true;
        }
    }

    fn skip(&mut self, context: &TickContext<'_>, fresh: &[u32], scratch: &mut Scratch) {
        self.defer(context, fresh, &mut scratch.counters);
        scratch.snapshots.cut(context, &mut self.traffic, &mut scratch.counters);
        scratch.counters.count(&mut self.traffic, |traffic| traffic.skips += 1);
        self.skips_in_a_row += 1;
        // Ticks alone would blame a client for a burst of catch-up ticks; a clock alone, for a pause.
        if self.skips_in_a_row >= context.stall_ticks && self.shared.is_overdue() {
            if self.shared.attachment.can_detach {
                return self.shared.end_stalled_link();
            }
            self.abandon_with(&[], &mut scratch.counters);
            self.kick(SessionShared::stalled());
        }
    }

    /// Gives up all that waits, and `fresh` with it.
    #[cold]
    fn abandon_with(&mut self, fresh: &[u32], counters: &mut ShardCounters) {
        let abandoned = self.abandon() + fresh.len() as u64;
        counters.count(&mut self.traffic, |traffic| {
            traffic.routed += fresh.len() as u64;
            traffic.abandoned += abandoned;
        });
    }

    /// Hands the link all that waits, as frames, so that closing needs no further tick.
    #[cold]
    fn close(&mut self, context: &TickContext<'_>, counters: &mut ShardCounters) {
        let Phase::Kicked(closed) = std::mem::replace(&mut self.phase, Phase::Closed) else {
            return;
        };
        let cap = context.config.max_frame_bytes;
        // As much as the session could have been sent had it stayed: a full log and its backlog.
        let budget = (context.log.depth() as usize)
            .saturating_mul(cap)
            .saturating_add(context.config.max_backlog_bytes);
        let (mut frames, mut writer) = (FrameQueue::new(), FrameWriter::default());
        let owed = |outbox: &Self| outbox.pending.as_deref().map_or(0, PendingEvents::owed);
        let has_link =
            |shared: &SessionShared| !shared.is_closing() && !shared.attachment.is_detached();
        while self.behind && writer.end < budget && has_link(&self.shared) {
            let before = owed(self);
            writer.start_frame(context.tick);
            self.write_losses(&mut writer);
            self.write_waiting(context, &mut writer, cap, counters);
            frames.push_back(Box::new((writer.copy_of_frame(), before - owed(self))));
        }
        let abandoned = self.abandon();
        counters.count(&mut self.traffic, |traffic| {
            traffic.abandoned += abandoned;
            traffic.frames += frames.len() as u64;
            traffic.bytes += writer.end as u64;
        });
        self.share_losses();
        (self.pending, self.behind) = (None, false);
        self.shared.close(*closed, frames);
    }
}
