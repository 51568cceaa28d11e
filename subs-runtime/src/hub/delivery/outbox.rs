//! One session's turn in a tick: a frame, a skip, or a farewell.

use std::collections::VecDeque;
use std::sync::Arc;

use super::arrears::{Arrears, BacklogOverflow};
use super::snapshots::Selection;
use super::tally::Tally;
use super::{Frame, Round};
use crate::hub::seam::Mailbox;
use crate::hub::state::State;
use crate::hub::stats::Traffic;
use crate::wire::{CloseCode, Closed, block};

pub(in crate::hub) struct Outbox {
    pub mailbox: Arc<Mailbox>,
    phase: Phase,
    /// Whether `arrears` has anything, kept here so that an idle session is not looked into.
    behind: bool,
    /// Made at the first skip, and then kept for its buffers.
    arrears: Option<Box<Arrears>>,
    pub last_frame: Option<u64>,
    skips_in_a_row: u64,
    snapshot_rotation: usize,
    pub traffic: Traffic,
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
            last_frame: None,
            skips_in_a_row: 0,
            snapshot_rotation: 0,
            traffic: Traffic::default(),
        }
    }

    pub(in crate::hub) fn waiting(&self) -> u64 {
        self.arrears
            .as_ref()
            .map_or(0, |arrears| arrears.waiting() as u64)
    }

    pub(in crate::hub) fn is_open(&self) -> bool {
        matches!(self.phase, Phase::Open)
    }

    /// The first kick stands.
    pub(in crate::hub) fn kick(&mut self, closed: Closed) {
        if self.is_open() {
            self.phase = Phase::Kicked(Box::new(closed));
        }
    }

    /// Gives up all that waits, and says how many events that was.
    pub(in crate::hub) fn abandon(&mut self) -> u64 {
        self.arrears
            .as_mut()
            .map_or(0, |arrears| arrears.abandon() as u64)
    }

    /// Whether it needs its turn even in a tick that brings it nothing.
    #[inline]
    pub(super) fn needs_attention(&self) -> bool {
        self.behind || matches!(self.phase, Phase::Kicked(_))
    }

    #[inline]
    pub(super) fn deliver(
        &mut self,
        round: &Round<'_>,
        heard: &[u32],
        state: State<'_>,
        snapshots: &mut Selection,
        tally: &mut Tally,
    ) {
        if matches!(self.phase, Phase::Closed) {
            return;
        }
        let (fresh, unreliable) = round.page.split(heard);
        let mut traffic = Traffic {
            routed: fresh.len() as u64,
            ..Traffic::default()
        };

        if self.behind
            && let Some(arrears) = &mut self.arrears
            && let Err(BacklogOverflow) = arrears.expire(round, &mut traffic.lost, tally)
        {
            traffic.abandoned += fresh.len() as u64;
            self.give_up(
                CloseCode::BACKLOG_OVERFLOW,
                "too many reliable events were waiting",
                &mut traffic,
            );
        } else {
            if !unreliable.is_empty() {
                snapshots.choose(
                    round,
                    unreliable,
                    &mut self.snapshot_rotation,
                    &self.mailbox,
                    &mut traffic,
                    tally,
                );
            }
            if !fresh.is_empty()
                || self.behind
                || state.needs_attention()
                || snapshots.block_len() > 0
            {
                match state {
                    State::Written(state) => {
                        self.send(round, fresh, state, snapshots, &mut traffic, tally)
                    }
                    State::NotAsked if self.mailbox.is_ready() => {
                        self.send(round, fresh, &[], snapshots, &mut traffic, tally)
                    }
                    State::NotAsked | State::Skipped => {
                        self.skip(round, fresh, snapshots, &mut traffic, tally)
                    }
                }
            }
        }
        if let Phase::Kicked(_) = self.phase {
            self.bid_farewell(round, &mut traffic, tally);
        }
        self.traffic.add(&traffic);
        tally.traffic.add(&traffic);
    }

    #[inline(always)]
    fn send(
        &mut self,
        round: &Round<'_>,
        fresh: &[u32],
        state: &[u8],
        snapshots: &mut Selection,
        traffic: &mut Traffic,
        tally: &mut Tally,
    ) {
        let cap = round.config.max_frame_bytes - snapshots.block_len();
        let mut arrears = self.arrears.as_deref_mut().filter(|_| self.behind);
        let mut sent = 0;
        self.mailbox.publish_frame(|frame| {
            frame.start(round.tick);
            if let Some(arrears) = &mut arrears {
                arrears.write_losses(frame);
            }
            if !state.is_empty() {
                frame.push_block(block::STATE, |frame| frame.push(state));
            }
            if let Some(arrears) = &mut arrears {
                traffic.delivered += arrears.write_events(round, frame, cap, tally) as u64;
                self.behind = !arrears.is_empty();
            }
            if !self.behind {
                let deliveries = &mut tally.by_event[..round.page.spans.len()];
                sent = frame.push_events(0, round.page, fresh, cap, |event| {
                    deliveries[event as usize] += 1
                });
            }
            if snapshots.block_len() > 0 {
                snapshots.write(round, frame, traffic, tally);
            }
            traffic.bytes += frame.len() as u64;
        });
        traffic.delivered += sent as u64;
        traffic.frames += 1;
        self.last_frame = Some(round.tick);
        self.skips_in_a_row = 0;
        self.defer(round.tick, &fresh[sent..]);
    }

    #[inline]
    fn defer(&mut self, tick: u64, events: &[u32]) {
        if !events.is_empty() {
            self.arrears.get_or_insert_default().push(tick, events);
            self.behind = true;
        }
    }

    fn skip(
        &mut self,
        round: &Round<'_>,
        fresh: &[u32],
        snapshots: &mut Selection,
        traffic: &mut Traffic,
        tally: &mut Tally,
    ) {
        self.defer(round.tick, fresh);
        snapshots.cut(round, traffic, tally);
        traffic.skips += 1;
        self.skips_in_a_row += 1;
        // Ticks alone would blame a client for a burst of catch-up ticks; a clock alone, for a pause.
        if self.skips_in_a_row >= round.stall_ticks && self.mailbox.is_overdue() {
            self.give_up(CloseCode::STALLED, "too slow to keep up", traffic);
        }
    }

    /// Closes a session that could not take what waits for it.
    #[cold]
    fn give_up(&mut self, code: CloseCode, reason: &str, traffic: &mut Traffic) {
        traffic.abandoned += self.abandon();
        self.kick(Closed::by_server(code, reason));
    }

    /// Hands the link all that waits, as frames, so that closing needs no further tick.
    #[cold]
    fn bid_farewell(&mut self, round: &Round<'_>, traffic: &mut Traffic, tally: &mut Tally) {
        let Phase::Kicked(closed) = std::mem::replace(&mut self.phase, Phase::Closed) else {
            return;
        };
        let cap = round.config.max_frame_bytes;
        // As much as the session could have been sent had it stayed: a full log and its backlog.
        let budget = (round.log.depth() as usize)
            .saturating_mul(cap)
            .saturating_add(round.config.max_backlog_bytes);
        let (mut frames, mut bytes) = (VecDeque::new(), 0);
        if let Some(mut arrears) = self.arrears.take() {
            while !arrears.is_empty() && bytes < budget {
                let mut frame = Frame::default();
                frame.start(round.tick);
                arrears.write_losses(&mut frame);
                traffic.delivered += arrears.write_events(round, &mut frame, cap, tally) as u64;
                bytes += frame.len();
                frames.push_back(frame);
            }
            traffic.abandoned += arrears.waiting() as u64;
        }
        traffic.frames += frames.len() as u64;
        traffic.bytes += bytes as u64;
        self.behind = false;
        self.mailbox.close(*closed, frames);
    }
}
