//! What waits for a session that was skipped, or whose frame was full.

use std::collections::VecDeque;

use bytes::{Buf, BytesMut};

use super::tally::Tally;
use super::{Frame, Round};
use crate::schema::Delivery;
use crate::wire::block;

/// What [`Config::max_backlog_bytes`](crate::Config::max_backlog_bytes) charges beside an event's bytes.
const KEPT_COST: usize = 16;
const _: () = assert!(size_of::<Kept>() <= KEPT_COST);

#[derive(Default)]
pub(super) struct Arrears {
    /// Positions in the log's pages, oldest first.
    events: VecDeque<u32>,
    /// Which tick's page each stretch of `events` is in.
    runs: VecDeque<Run>,
    /// Reliable events that outlived the log. They are older than all of `events`.
    backlog: VecDeque<Kept>,
    backlog_bytes: BytesMut,
    /// Losses that the session has yet to be told of.
    untold: u64,
}

struct Run {
    tick: u64,
    len: usize,
}

#[derive(Clone, Copy)]
struct Kept {
    tick: u64,
    kind: u32,
    len: u32,
}

pub(super) struct BacklogOverflow;

impl Arrears {
    pub(super) fn waiting(&self) -> usize {
        self.events.len() + self.backlog.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.waiting() == 0 && self.untold == 0
    }

    pub(super) fn push(&mut self, tick: u64, events: &[u32]) {
        self.events.extend(events);
        self.runs.push_back(Run {
            tick,
            len: events.len(),
        });
    }

    /// Gives up all that waits, and says how many events that was.
    pub(super) fn abandon(&mut self) -> usize {
        std::mem::replace(
            self,
            Self {
                untold: self.untold,
                ..Self::default()
            },
        )
        .waiting()
    }

    /// Lets go of the tick that has just left the log: its reliable events move to the backlog,
    /// and the rest are added to `lost`.
    pub(super) fn expire(
        &mut self,
        round: &Round<'_>,
        lost: &mut u64,
        tally: &mut Tally,
    ) -> Result<(), BacklogOverflow> {
        let Some(run) = self
            .runs
            .pop_front_if(|run| round.tick - run.tick >= round.log.depth())
        else {
            return Ok(());
        };
        let page = round.log.page(run.tick);
        let (mut expired, mut newly_lost) = (0, 0);
        for &event in self.events.range(..run.len) {
            let kind = page.kind_of(event);
            if round.descriptors[kind].delivery == Delivery::Reliable {
                let bytes = page.bytes_of(event);
                let cost =
                    self.backlog_bytes.len() + bytes.len() + (self.backlog.len() + 1) * KEPT_COST;
                if cost > round.config.max_backlog_bytes {
                    break;
                }
                self.backlog.push_back(Kept {
                    tick: run.tick,
                    kind: kind as u32,
                    len: bytes.len() as u32,
                });
                self.backlog_bytes.extend_from_slice(bytes);
            } else {
                tally.count_lost(kind);
                newly_lost += 1;
            }
            expired += 1;
        }
        self.events.drain(..expired);
        self.untold += newly_lost;
        *lost += newly_lost;
        if expired == run.len {
            Ok(())
        } else {
            Err(BacklogOverflow)
        }
    }

    pub(super) fn write_losses(&mut self, frame: &mut Frame) {
        let count = std::mem::take(&mut self.untold);
        if count > 0 {
            frame.push_block(block::LOST, |frame| frame.push_varint(count));
        }
    }

    /// Writes the oldest waiting events, as many as fit under `cap`, and says how many.
    pub(super) fn write_events(
        &mut self,
        round: &Round<'_>,
        frame: &mut Frame,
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
        frame: &mut Frame,
        cap: usize,
        tally: &mut Tally,
    ) {
        while let Some(&Kept { tick, .. }) = self.backlog.front() {
            let age = round.tick - tick;
            let room = frame.room_for_events(age, cap);
            let mut len = 0;
            while let Some(kept) = self
                .backlog
                .pop_front_if(|kept| kept.tick == tick && len + kept.len as usize <= room)
            {
                tally.count_delivered(kept.kind as usize, kept.len as usize, 1);
                len += kept.len as usize;
            }
            if len == 0 {
                return;
            }
            frame.push_block(block::EVENTS, |frame| {
                frame.push_varint(age);
                frame.push(&self.backlog_bytes[..len]);
            });
            self.backlog_bytes.advance(len);
        }
    }

    fn write_logged(
        &mut self,
        round: &Round<'_>,
        frame: &mut Frame,
        cap: usize,
        tally: &mut Tally,
    ) {
        while let Some(run) = self.runs.front_mut() {
            let page = round.log.page(run.tick);
            let events = &self.events.make_contiguous()[..run.len];
            let written = frame.push_events(round.tick - run.tick, page, events, cap, |event| {
                tally.count_delivered(page.kind_of(event), page.len_of(event), 1);
            });
            self.events.drain(..written);
            run.len -= written;
            if run.len > 0 {
                return;
            }
            self.runs.pop_front();
        }
    }
}
