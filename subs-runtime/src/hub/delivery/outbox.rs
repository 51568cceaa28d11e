//! One session's turn in a tick: a frame, a skip, or a farewell.

use std::sync::Arc;

use super::arrears::Arrears;
use super::frame::FrameWriter;
use super::tally::Tally;
use super::{Farewell, Round, Workbench};
use crate::hub::seam::Mailbox;
use crate::hub::state::State;
use crate::hub::stats::Traffic;
use crate::wire::{CloseCode, Closed, block};

pub(in crate::hub) struct Outbox {
    skips_in_a_row: u64,
    /// All but what the session's [`Sent`](super::Sent) counts.
    pub traffic: Traffic,
    pub mailbox: Arc<Mailbox>,
    phase: Phase,
    /// Whether `arrears` has anything.
    behind: bool,
    /// Made at the first skip, and then kept for its buffers.
    arrears: Option<Box<Arrears>>,
    snapshot_rotation: usize,
}

enum Phase {
    Open,
    /// Still routed in this tick, at whose end it gets its farewell.
    Kicked(Box<Closed>),
    /// Only waits for its link to end.
    Closed,
}

impl Outbox {
    pub(in crate::hub) fn new(mailbox: Arc<Mailbox>) -> Self {
        Self {
            mailbox,
            phase: Phase::Open,
            behind: false,
            arrears: None,
            skips_in_a_row: 0,
            snapshot_rotation: 0,
            traffic: Traffic::default(),
        }
    }

    pub(in crate::hub) fn waiting(&self) -> u64 {
        self.arrears.as_ref().map_or(0, |arrears| arrears.waiting() as u64)
    }

    pub(in crate::hub) fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Open)
    }

    /// The first kick stands. The session's slot must be made restless, for it to get its farewell.
    pub(in crate::hub) fn kick(&mut self, closed: Closed) {
        if self.is_open() {
            self.phase = Phase::Kicked(Box::new(closed));
        }
    }

    /// Gives up all that waits, and says how many events that was.
    pub(in crate::hub) fn abandon(&mut self) -> u64 {
        let Some(arrears) = &mut self.arrears else {
            return 0;
        };
        let abandoned = arrears.abandon();
        self.behind = !arrears.is_empty();
        abandoned as u64
    }

    /// Whether it is open and up to date, so that only new events or state can give it work. One
    /// that was skipped is not, until a frame from here has ended its run of skips.
    pub(super) fn is_settled(&self) -> bool {
        self.is_open() && !self.behind && self.skips_in_a_row == 0
    }

    /// `index` is the session's position in its shard.
    pub(super) fn deliver(
        &mut self,
        round: &Round<'_>,
        index: usize,
        heard: &[u32],
        state: State<'_>,

        bench: &mut Workbench,
    ) {
        if matches!(self.phase, Phase::Closed) {
            return;
        }
        let (fresh, snapshots) = round.page.split(heard);

        if self.behind && !self.expire(round, fresh, &mut bench.tally) {
            snapshots.iter().for_each(|&event| bench.tally.count_lost(round.page.kind_of(event)));
            bench.tally.count(&mut self.traffic, |traffic| {
                traffic.snapshots_cut += snapshots.len() as u64
            });
        } else {
            if !snapshots.is_empty() {
                let (rotation, traffic) = (&mut self.snapshot_rotation, &mut self.traffic);
                bench.snapshots.choose(
                    round,
                    snapshots,
                    rotation,
                    &self.mailbox,
                    traffic,
                    &mut bench.tally,
                );
            }
            if !fresh.is_empty()
                || self.behind
                || state.needs_attention()
                || bench.snapshots.block_len() > 0
            {
                let state = match state {
                    State::Written(state) => Some(state),
                    State::NotAsked => self.mailbox.is_ready().then_some(&[][..]),
                    State::Skipped => None,
                };
                match state {
                    Some(state) => self.send(round, index, fresh, state, bench),
                    None => self.skip(round, fresh, bench),
                }
            }
        }
        if let Phase::Kicked(_) = self.phase {
            bench.kicked.push(index);
        }
    }

    /// Lets go of what has left the log, and tells whether the session has survived that.
    fn expire(&mut self, round: &Round<'_>, fresh: &[u32], tally: &mut Tally) -> bool {
        let overflowed = self
            .arrears
            .as_mut()
            .is_some_and(|arrears| arrears.expire(round, &mut self.traffic, tally).is_err());
        if overflowed {
            self.give_up(
                CloseCode::BACKLOG_OVERFLOW,
                "too many reliable events were waiting",
                fresh,
                tally,
            );
        }
        !overflowed
    }

    #[inline(always)]
    fn send(
        &mut self,
        round: &Round<'_>,
        index: usize,
        fresh: &[u32],
        state: &[u8],
        bench: &mut Workbench,
    ) {
        let Workbench { arena, snapshots, tally, .. } = bench;
        let cap = round.config.max_frame_bytes - snapshots.block_len();
        let frame = &mut arena.writer;
        frame.start_frame(round.tick);
        if self.behind || !state.is_empty() {
            self.write_past(round, frame, state, cap, tally);
        }
        let (mut sent, mut bytes) = (0, 0);
        if !self.behind {
            (sent, bytes) = frame.push_events(round.lanes, 0, round.page, fresh, cap);
        }

        if snapshots.block_len() > 0 {
            snapshots.write(round, frame, &mut self.traffic, tally);
        }
        tally.count_fresh(round.page, &fresh[..sent], bytes);
        arena.end_frame(index, sent);
        self.skips_in_a_row = 0;
        self.defer(round.tick, &fresh[sent..], tally);
    }

    /// Writes what comes before this tick's events: losses, state, and events that have waited.
    fn write_past(
        &mut self,
        round: &Round<'_>,
        frame: &mut FrameWriter,
        state: &[u8],
        cap: usize,
        tally: &mut Tally,
    ) {
        let mut arrears = self.arrears.as_deref_mut().filter(|_| self.behind);
        if let Some(arrears) = &mut arrears {
            arrears.write_losses(frame);
        }
        if !state.is_empty() {
            frame.push_block(block::STATE, |frame| frame.push(state));
        }
        if let Some(arrears) = arrears {
            let written = arrears.write_events(round, frame, cap, tally);
            tally.count(&mut self.traffic, |traffic| traffic.delivered += written as u64);
            self.behind = !arrears.is_empty();
        }
    }

    fn defer(&mut self, tick: u64, events: &[u32], tally: &mut Tally) {
        if !events.is_empty() {
            tally.count(&mut self.traffic, |traffic| traffic.routed += events.len() as u64);
            self.arrears.get_or_insert_default().push(tick, events);
            self.behind = true;
        }
    }

    fn skip(&mut self, round: &Round<'_>, fresh: &[u32], bench: &mut Workbench) {
        self.defer(round.tick, fresh, &mut bench.tally);
        bench.snapshots.cut(round, &mut self.traffic, &mut bench.tally);
        bench.tally.count(&mut self.traffic, |traffic| traffic.skips += 1);
        self.skips_in_a_row += 1;
        // Ticks alone would blame a client for a burst of catch-up ticks; a clock alone, for a pause.
        if self.skips_in_a_row >= round.stall_ticks && self.mailbox.is_overdue() {
            self.give_up(CloseCode::STALLED, "too slow to keep up", &[], &mut bench.tally);
        }
    }

    /// Closes a session that could not take what waits for it, nor `fresh`.
    #[cold]
    fn give_up(&mut self, code: CloseCode, reason: &str, fresh: &[u32], tally: &mut Tally) {
        let abandoned = self.abandon() + fresh.len() as u64;
        tally.count(&mut self.traffic, |traffic| {
            traffic.routed += fresh.len() as u64;
            traffic.abandoned += abandoned;
        });
        self.kick(Closed::by_server(code, reason));
    }

    /// Hands the link all that waits, as frames, so that closing needs no further tick.
    #[cold]
    pub(super) fn bid_farewell(&mut self, round: &Round<'_>, tally: &mut Tally) {
        let Phase::Kicked(closed) = std::mem::replace(&mut self.phase, Phase::Closed) else {
            return;
        };
        let cap = round.config.max_frame_bytes;
        // As much as the session could have been sent had it stayed: a full log and its backlog.
        let budget = (round.log.depth() as usize)
            .saturating_mul(cap)
            .saturating_add(round.config.max_backlog_bytes);
        let (mut frames, mut writer) = (Farewell::new(round.tick), FrameWriter::default());
        let owed = |outbox: &Self| outbox.arrears.as_deref().map_or(0, Arrears::owed);
        while self.behind && writer.end < budget {
            let before = owed(self);
            writer.start_frame(round.tick);
            self.write_past(round, &mut writer, &[], cap, tally);
            frames.push(writer.copy_of_frame(), before - owed(self));
        }
        let abandoned = self.abandon();
        tally.count(&mut self.traffic, |traffic| {
            traffic.abandoned += abandoned;
            traffic.frames += frames.len() as u64;
            traffic.bytes += writer.end as u64;
        });
        (self.arrears, self.behind) = (None, false);
        self.mailbox.close(*closed, frames);
    }
}
