//! What waits for a session that was skipped, or whose frame was full.

use std::collections::VecDeque;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::Round;
use super::frame::FrameWriter;
use super::tally::Tally;
use crate::hub::stats::Traffic;
use crate::schema::Delivery;
use crate::wire::block;

/// What [`Config::max_backlog_bytes`](crate::Config::max_backlog_bytes) charges beside an event's bytes.
const KEPT_COST: usize = 16;
const _: () = assert!(size_of::<Kept>() == KEPT_COST);

#[derive(Default)]
pub(super) struct Arrears {
    /// Positions in the log's pages, oldest first.
    events: VecDeque<u32>,
    /// Which tick's page each stretch of `events` is in.
    runs: VecDeque<Run>,
    /// Reliable events that outlived the log, each after its [`Kept`]. They are older than all of
    /// `events`. One buffer, so that its capacity can be held to the limit.
    backlog: VecDeque<u8>,
    backlog_events: usize,
    /// Losses that the session has yet to be told of.
    untold: u64,
}

struct Run {
    tick: u64,
    len: usize,
}

#[derive(Clone, Copy, FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct Kept {
    tick: u64,
    kind: u32,
    len: u32,
}

impl Kept {
    /// Splits the first event and its bytes off `backlog`.
    fn first(backlog: &[u8]) -> Option<(Self, &[u8], &[u8])> {
        let (kept, rest) = Self::read_from_prefix(backlog).ok()?;
        let (bytes, rest) = rest.split_at(kept.len as usize);
        Some((kept, bytes, rest))
    }
}

pub(super) struct BacklogOverflow;

impl Arrears {
    pub(super) fn waiting(&self) -> usize {
        self.events.len() + self.backlog_events
    }

    /// The events that wait, and the losses that the session has yet to be told of.
    pub(super) fn owed(&self) -> u64 {
        self.waiting() as u64 + self.untold
    }

    pub(super) fn is_empty(&self) -> bool {
        self.owed() == 0
    }

    pub(super) fn push(&mut self, tick: u64, events: &[u32]) {
        self.events.reserve_exact(events.len());
        self.events.extend(events);
        self.runs.push_back(Run { tick, len: events.len() });
    }

    /// Gives up all that waits, and says how many events that was.
    pub(super) fn abandon(&mut self) -> usize {
        std::mem::replace(self, Self { untold: self.untold, ..Self::default() }).waiting()
    }

    /// Lets go of the tick that has just left the log: its reliable events move to the backlog,
    /// and the rest are lost.
    pub(super) fn expire(
        &mut self,
        round: &Round<'_>,
        traffic: &mut Traffic,
        tally: &mut Tally,
    ) -> Result<(), BacklogOverflow> {
        let Some(run) = self.runs.pop_front_if(|run| round.tick - run.tick >= round.log.depth())
        else {
            return Ok(());
        };
        let page = round.log.page(run.tick);
        let (mut expired, mut newly_lost) = (0, 0);
        for &event in self.events.range(..run.len) {
            let kind = page.kind_of(event);
            if round.descriptors[kind].delivery == Delivery::Reliable {
                let bytes = page.bytes_of(event);
                let (held, limit) = (self.backlog.len(), round.config.max_backlog_bytes);
                let cost = held + KEPT_COST + bytes.len();
                if cost > limit {
                    break;
                }
                if cost > self.backlog.capacity() {
                    self.backlog.reserve_exact((2 * cost).min(limit) - held);
                }
                let kept = Kept { tick: run.tick, kind: kind as u32, len: bytes.len() as u32 };
                self.backlog.extend(kept.as_bytes());
                self.backlog.extend(bytes);
                self.backlog_events += 1;
            } else {
                tally.count_lost(kind);
                newly_lost += 1;
            }
            expired += 1;
        }
        self.events.drain(..expired);
        self.untold += newly_lost;
        tally.count(traffic, |traffic| traffic.lost += newly_lost);
        if expired == run.len { Ok(()) } else { Err(BacklogOverflow) }
    }

    pub(super) fn write_losses(&mut self, frame: &mut FrameWriter) {
        let count = std::mem::take(&mut self.untold);
        if count > 0 {
            frame.push_losses(count);
        }
    }

    /// Writes the oldest waiting events, as many as fit under `cap`, and says how many.
    pub(super) fn write_events(
        &mut self,
        round: &Round<'_>,
        frame: &mut FrameWriter,
        cap: usize,
        tally: &mut Tally,
    ) -> usize {
        let before = self.waiting();
        self.write_backlog(round, frame, cap, tally);
        if self.backlog.is_empty() {
            self.write_logged(round, frame, cap, tally);
        }
        before - self.waiting()
    }

    fn write_backlog(
        &mut self,
        round: &Round<'_>,
        frame: &mut FrameWriter,
        cap: usize,
        tally: &mut Tally,
    ) {
        let mut unsent = &*self.backlog.make_contiguous();
        while let Some((Kept { tick, len, .. }, ..)) = Kept::first(unsent) {
            let age = round.tick - tick;
            let mut room = frame.room_for_events(age, cap);
            if len as usize > room {
                break;
            }
            frame.push_block(block::EVENTS, |frame| {
                frame.push_varint(age);
                while let Some((kept, bytes, rest)) = Kept::first(unsent)
                    && kept.tick == tick
                    && bytes.len() <= room
                {
                    tally.count_delivered(kept.kind as usize, 1, bytes.len());
                    frame.push(bytes);
                    (unsent, room) = (rest, room - bytes.len());
                    self.backlog_events -= 1;
                }
            });
        }
        let left = unsent.len();
        self.backlog.drain(..self.backlog.len() - left);
    }

    fn write_logged(
        &mut self,
        round: &Round<'_>,
        frame: &mut FrameWriter,
        cap: usize,
        tally: &mut Tally,
    ) {
        while let Some(run) = self.runs.front_mut() {
            let page = round.log.page(run.tick);
            let events = &self.events.make_contiguous()[..run.len];
            let (written, _) =
                frame.push_events(round.lanes, round.tick - run.tick, page, events, cap);
            for &event in &events[..written] {
                tally.count_delivered(page.kind_of(event), 1, page.len_of(event));
            }
            self.events.drain(..written);
            run.len -= written;
            if run.len > 0 {
                return;
            }
            self.runs.pop_front();
        }
    }
}
