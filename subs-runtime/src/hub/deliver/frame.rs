//! Writes `TICK` messages end to end.

use super::copy::{SLACK, copy};
use crate::codec::varint;
use crate::hub::log::TickEvents;
use crate::hub::replicate::StateTurn;
use crate::util::growth;
use crate::util::simd::{Lanes, Wide};
use crate::wire::block::{self, HEADER_LEN};
use crate::wire::message::{self, TICK};

#[derive(Default)]
pub(super) struct FrameWriter {
    /// Never shrinks, so that a copy may run past the frame's end without zeroing anything first.
    pub buffer: Vec<u8>,
    /// Where the latest frame starts and ends.
    pub start: usize,
    pub end: usize,
}

impl FrameWriter {
    /// The length of the latest frame.
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.end - self.start
    }

    #[inline]
    pub(super) fn start_frame(&mut self, tick: u64) {
        self.start = self.end;
        self.push(&message::numbered(TICK, tick as u32));
    }

    #[inline]
    pub(super) fn room(&mut self, len: usize) -> &mut [u8] {
        &mut growth::at_least(&mut self.buffer, self.end + len)[self.end..][..len]
    }

    #[inline]
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.room(bytes.len()).copy_from_slice(bytes);
        self.end += bytes.len();
    }

    #[inline]
    pub(super) fn push_varint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.push(&[value as u8 | 0x80]);
            value >>= 7;
        }
        self.push(&[value as u8]);
    }

    /// Appends a block whose contents `fill` pushes.
    #[inline(always)]
    pub(super) fn push_block(&mut self, kind: u8, fill: impl FnOnce(&mut Self)) {
        let header = self.end;
        self.end += HEADER_LEN;
        fill(self);
        let len = self.end - header - HEADER_LEN;
        self.buffer[header..][..HEADER_LEN].copy_from_slice(&block::header(kind, len));
    }

    pub(super) fn push_losses(&mut self, count: u64) {
        self.push_block(block::LOST, |frame| frame.push_varint(count));
    }

    /// Appends the entries and changes of a turn, and says how many bytes to keep for its end.
    #[inline(always)]
    pub(super) fn open_state(&mut self, wide: Option<Wide>, turn: &mut StateTurn<'_>) -> usize {
        turn.open(
            wide,
            #[inline(always)]
            |opening| {
                if !opening.entered.is_empty() {
                    self.push_block(block::ENTERED, |frame| frame.push(opening.entered));
                }
                let mut copied = 0;
                if !opening.changed.is_empty() || !opening.updates.is_empty() {
                    self.push_block(
                        block::CHANGED,
                        #[inline(always)]
                        |frame| {
                            frame.push(opening.changed);
                            let out = frame.room(opening.at_most + SLACK);
                            copied = copy(wide, opening.logged, opening.updates, out);
                            frame.end += copied;
                        },
                    );
                }
                copied
            },
        )
    }

    /// Appends the end of a turn. `oldest_waiting` is the tick of the oldest event left waiting.
    #[inline(always)]
    pub(super) fn close_state(&mut self, turn: &mut StateTurn<'_>, oldest_waiting: Option<u64>) {
        let closing = turn.close(oldest_waiting);
        if !closing.exited.is_empty() {
            self.push_block(block::EXITED, |frame| frame.push(closing.exited));
        }
        if closing.is_view_complete {
            self.push(&block::header(block::VIEW_COMPLETE, 0));
        }
    }

    /// The latest frame, in a buffer of its own.
    pub(super) fn copy_of_frame(&self) -> Vec<u8> {
        self.buffer[self.start..self.end].to_vec()
    }

    /// The bytes left under `cap` for the events of a new `EVENTS` block.
    #[inline]
    pub(super) fn room_for_events(&self, age: u64, cap: usize) -> usize {
        cap.saturating_sub(self.len() + HEADER_LEN + varint::len(age))
    }

    /// Appends an `EVENTS` block with as many of `events` as fit under `cap`. Says how many those
    /// are, and how many bytes they take.
    #[inline(always)]
    pub(super) fn push_events(
        &mut self,
        lanes: Lanes,
        age: u64,
        logged: &TickEvents,
        events: &[u32],
        cap: usize,
    ) -> (usize, usize) {
        let room = self.room_for_events(age, cap);
        let at_most = events.len().saturating_mul(logged.longest());
        let (count, at_most) = if at_most <= room {
            (events.len(), at_most)
        } else {
            logged.prefix_within(events, room)
        };
        if count == 0 {
            return (0, 0);
        }
        let mut bytes = 0;
        self.push_block(
            block::EVENTS,
            #[inline(always)]
            |frame| {
                frame.push_varint(age);
                bytes = frame.copy(lanes, logged, &events[..count], at_most);
            },
        );
        (count, bytes)
    }

    /// Appends `events`, which take `at_most` bytes, and says how many they did take.
    pub(super) fn copy(
        &mut self,
        lanes: Lanes,
        logged: &TickEvents,
        events: &[u32],
        at_most: usize,
    ) -> usize {
        let out = self.room(at_most + SLACK);
        let len = lanes.run(
            #[inline(always)]
            |wide| copy(wide, logged, events, out),
        );
        self.end += len;
        len
    }
}
