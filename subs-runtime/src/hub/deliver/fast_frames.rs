//! Frames for sessions that are ready and up to date, whose outboxes need not be looked at.

use super::context::TickContext;
use super::copy::{SLACK, copy};
use super::frame::FrameWriter;
use super::scratch::Scratch;
use crate::codec::varint;
use crate::hub::log::TickEvents;
use crate::hub::replicate::StateTurn;
use crate::util::simd::Wide;
use crate::wire::block::{self, HEADER_LEN};
use crate::wire::message::{self, NUMBERED_LEN, TICK};

/// What comes before the events of a frame on the fast path: the tick, and a block of age 0.
const OPENING_LEN: usize = NUMBERED_LEN + HEADER_LEN + varint::len(0);

/// Writes frames that have only this tick's ordered events, as most do.
pub(super) struct FastFrames<'a> {
    logged: &'a TickEvents,
    numbered: [u8; NUMBERED_LEN],
    /// The bytes that a frame has for events.
    room: usize,
    /// Those that it has if its state takes all that it may.
    room_beside_state: usize,
}

impl<'a> FastFrames<'a> {
    #[inline]
    pub(super) fn new(context: &TickContext<'a>) -> Self {
        let room = context.config.max_frame_bytes - OPENING_LEN;
        let state = context.replication.map_or(0, |replication| replication.budget + HEADER_LEN);
        Self {
            logged: context.events,
            numbered: message::numbered(TICK, context.tick as u32),
            room,
            room_beside_state: room - state,
        }
    }

    /// The most that `events` take, if they are all ordered and that is within `room`.
    #[inline(always)]
    fn bound(&self, events: &[u32], room: usize) -> Option<usize> {
        let at_most = events.len().checked_mul(self.logged.longest())?;
        (at_most <= room && events.last().is_none_or(|&last| self.logged.is_ordered(last)))
            .then_some(at_most)
    }

    /// Gives the session in `slot` its `events`, and tells whether that could be done here.
    #[inline(always)]
    pub(super) fn try_send(
        &self,
        wide: Option<Wide>,
        slot: usize,
        events: &[u32],
        scratch: &mut Scratch,
    ) -> bool {
        if events.is_empty() {
            return true;
        }
        let Some(bytes) = self.try_write(wide, events, &mut scratch.arena.writer) else {
            return false;
        };
        scratch.arena.end_frame(slot, events.len());
        scratch.counters.count_fresh(self.logged, events, bytes);
        true
    }

    /// As `try_send`, with its state too.
    #[inline(always)]
    pub(super) fn try_send_with(
        &self,
        wide: Option<Wide>,
        slot: usize,
        events: &[u32],
        turn: &mut StateTurn<'_>,
        scratch: &mut Scratch,
    ) -> bool {
        let Some(at_most) = self.bound(events, self.room_beside_state) else {
            return false;
        };
        let frame = &mut scratch.arena.writer;
        frame.start = frame.end;
        frame.push(&self.numbered);
        frame.open_state(wide, turn);
        if !events.is_empty() {
            frame.push_block(
                block::EVENTS,
                #[inline(always)]
                |frame| {
                    frame.push_varint(0);
                    let bytes = copy(wide, self.logged, events, frame.room(at_most + SLACK));
                    frame.end += bytes;
                    scratch.counters.count_fresh(self.logged, events, bytes);
                },
            );
        }
        frame.close_state(turn, None);
        scratch.arena.end_frame(slot, events.len());
        true
    }

    /// Writes a whole frame of `events`, and says how many bytes they take.
    #[inline(always)]
    fn try_write(
        &self,
        wide: Option<Wide>,
        events: &[u32],
        writer: &mut FrameWriter,
    ) -> Option<usize> {
        let at_most = self.bound(events, self.room)?;
        let start = writer.end;
        let (opening, out) = writer.room(OPENING_LEN + at_most + SLACK).split_at_mut(OPENING_LEN);
        let len = copy(wide, self.logged, events, out);
        opening[..NUMBERED_LEN].copy_from_slice(&self.numbered);
        opening[NUMBERED_LEN..][..HEADER_LEN]
            .copy_from_slice(&block::header(block::EVENTS, varint::len(0) + len));
        opening[OPENING_LEN - 1] = 0;
        (writer.start, writer.end) = (start, start + OPENING_LEN + len);
        Some(len)
    }
}
