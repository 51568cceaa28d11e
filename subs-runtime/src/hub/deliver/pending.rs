//! What waits for a session that was skipped, or whose frame was full.

use std::collections::VecDeque;
use std::sync::Arc;

use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::burst::Burst;
use super::context::TickContext;
use super::frame::FrameWriter;
use super::shard_counters::ShardCounters;
use crate::schema::Delivery;
use crate::shared::FrameQueue;
use crate::stats::Traffic;
use crate::wire::block;

/// What [`Config::max_backlog_bytes`](crate::Config::max_backlog_bytes) charges beside an event's bytes.
const KEPT_COST: usize = 16;
const _: () = assert!(size_of::<Kept>() == KEPT_COST);

/// A tick whose waiting reliable events would cost the backlog more than this is a burst.
const BURST_COST: usize = 64 << 10;

#[derive(Default)]
pub(super) struct PendingEvents {
    /// Positions among their ticks' events, oldest first.
    events: VecDeque<u32>,
    /// Which tick each stretch of `events` is in.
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
    is_burst: bool,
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

impl PendingEvents {
    pub(super) fn waiting(&self) -> usize {
        self.events.len() + self.backlog_events
    }

    /// The events that wait, and the losses that the session has yet to be told of.
    pub(super) fn owed(&self) -> u64 {
        self.waiting() as u64 + self.untold
    }

    /// The tick of the oldest event that waits.
    pub(super) fn oldest_tick(&mut self) -> Option<u64> {
        let kept = Kept::first(self.backlog.make_contiguous()).map(|(kept, ..)| kept.tick);
        kept.or(self.runs.front().map(|run| run.tick))
    }

    pub(super) fn untold(&self) -> u64 {
        self.untold
    }

    pub(super) fn is_empty(&self) -> bool {
        self.owed() == 0
    }

    /// The length of the oldest event that waits.
    pub(super) fn next_len(&mut self, context: &TickContext<'_>) -> Option<usize> {
        let kept = Kept::first(self.backlog.make_contiguous()).map(|(kept, ..)| kept.len as usize);
        let logged = self.runs.front().zip(self.events.front());
        kept.or(logged.map(|(run, &event)| context.log.events_of(run.tick).len_of(event)))
    }

    /// The tick of the oldest burst that waits.
    pub(super) fn burst_tick(&self) -> Option<u64> {
        self.runs.iter().find(|run| run.is_burst).map(|run| run.tick)
    }

    /// Takes some of this tick's events.
    pub(super) fn push(&mut self, context: &TickContext<'_>, events: &[u32]) {
        let logged = context.events;
        let costs = (events.iter())
            .filter(|&&event| {
                context.descriptors[logged.kind_of(event)].delivery == Delivery::Reliable
            })
            .map(|&event| KEPT_COST + logged.len_of(event));
        let is_burst = events.len().saturating_mul(KEPT_COST + logged.longest()) > BURST_COST
            && costs.sum::<usize>() > BURST_COST;
        self.events.reserve_exact(events.len());
        self.events.extend(events);
        self.runs.push_back(Run { tick: context.tick, len: events.len(), is_burst });
    }

    /// Gives up all that waits, and says how many events that was.
    pub(super) fn abandon(&mut self) -> usize {
        std::mem::replace(self, Self { untold: self.untold, ..Self::default() }).waiting()
    }

    /// Lets go of the tick that has just left the log: its reliable events move to the backlog,
    /// and the rest are lost.
    pub(super) fn expire(
        &mut self,
        context: &TickContext<'_>,
        traffic: &mut Traffic,
        counters: &mut ShardCounters,
    ) -> Result<(), BacklogOverflow> {
        let Some(run) =
            self.runs.pop_front_if(|run| context.tick - run.tick >= context.log.depth())
        else {
            return Ok(());
        };
        let logged = context.log.events_of(run.tick);
        let (mut expired, mut newly_lost) = (0, 0);
        for &event in self.events.range(..run.len) {
            let kind = logged.kind_of(event);
            if context.descriptors[kind].delivery == Delivery::Reliable {
                let bytes = logged.bytes_of(event);
                let (held, limit) = (self.backlog.len(), context.config.max_backlog_bytes);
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
                counters.count_lost(kind);
                newly_lost += 1;
            }
            expired += 1;
        }
        self.events.drain(..expired);
        self.untold += newly_lost;
        counters.count(traffic, |traffic| traffic.lost += newly_lost);
        if expired == run.len { Ok(()) } else { Err(BacklogOverflow) }
    }

    /// Makes frames of all that waits, and says how many bytes they take. Best-effort events past
    /// the first `allowance` bytes are lost, as they would have been had they waited.
    pub(super) fn take_as_burst(
        &mut self,
        context: &TickContext<'_>,
        mut allowance: usize,
        traffic: &mut Traffic,
        counters: &mut ShardCounters,
    ) -> (FrameQueue, usize) {
        let (cap, waiting) = (context.config.max_frame_bytes, self.waiting() as u64);
        let (mut queue, mut writer) = (FrameQueue::new(), FrameWriter::default());
        while self.untold > 0 || !self.backlog.is_empty() {
            let before = self.owed();
            writer.start_frame(context.tick);
            self.write_losses(&mut writer);
            self.write_backlog(context, &mut writer, cap, counters);
            queue.push_back(Box::new((writer.copy_of_frame(), before - self.owed())));
        }
        let (mut frames, mut bytes, mut lost) = (queue.len() as u64, writer.end, 0);
        for run in std::mem::take(&mut self.runs) {
            let logged = Arc::clone(context.log.events_of(run.tick));
            let mut events: Vec<u32> = self.events.drain(..run.len).collect();
            events.retain(|&event| {
                let (kind, len) = (logged.kind_of(event), logged.len_of(event));
                if context.descriptors[kind].delivery != Delivery::Reliable {
                    let left = allowance.checked_sub(len);
                    allowance = left.unwrap_or(0);
                    if left.is_none() {
                        counters.count_lost(kind);
                        lost += 1;
                        return false;
                    }
                }
                counters.count_delivered(kind, 1, len);
                true
            });
            if !events.is_empty() {
                events.shrink_to_fit();
                let (events, age) = (events.into_iter(), context.tick - run.tick);
                let burst = Burst { logged, events, tick: context.tick, age, max_frame_bytes: cap };
                burst.frame_lens().for_each(|len| (frames, bytes) = (frames + 1, bytes + len));
                queue.push_back(Box::new(burst));
            }
        }
        *self = Self { untold: lost, ..Self::default() };
        counters.count(traffic, |traffic| {
            traffic.delivered += waiting - lost;
            traffic.lost += lost;
            traffic.frames += frames;
            traffic.bytes += bytes as u64;
        });
        (queue, bytes)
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
        context: &TickContext<'_>,
        frame: &mut FrameWriter,
        cap: usize,
        counters: &mut ShardCounters,
    ) -> usize {
        let before = self.waiting();
        self.write_backlog(context, frame, cap, counters);
        if self.backlog.is_empty() {
            self.write_logged(context, frame, cap, counters);
        }
        before - self.waiting()
    }

    fn write_backlog(
        &mut self,
        context: &TickContext<'_>,
        frame: &mut FrameWriter,
        cap: usize,
        counters: &mut ShardCounters,
    ) {
        let mut unsent = &*self.backlog.make_contiguous();
        while let Some((Kept { tick, len, .. }, ..)) = Kept::first(unsent) {
            let age = context.tick - tick;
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
                    counters.count_delivered(kept.kind as usize, 1, bytes.len());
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
        context: &TickContext<'_>,
        frame: &mut FrameWriter,
        cap: usize,
        counters: &mut ShardCounters,
    ) {
        while let Some(run) = self.runs.front_mut() {
            let logged = context.log.events_of(run.tick);
            let events = &self.events.make_contiguous()[..run.len];
            let (written, _) =
                frame.push_events(context.lanes, context.tick - run.tick, logged, events, cap);
            for &event in &events[..written] {
                counters.count_delivered(logged.kind_of(event), 1, logged.len_of(event));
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
