//! Writes `TICK` messages end to end. Copying events into them is the tick's innermost loop.

use super::Round;
use crate::codec::varint;
use crate::hub::growth;
use crate::hub::log::{HEAD_LEN, Page, SHORT_EVENT};
use crate::hub::simd::Lanes;
use crate::wire::block::{self, HEADER_LEN};
use crate::wire::message::{self, NUMBERED_LEN, TICK};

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
    fn room(&mut self, len: usize) -> &mut [u8] {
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
        page: &Page,
        events: &[u32],
        cap: usize,
    ) -> (usize, usize) {
        let room = self.room_for_events(age, cap);
        let at_most = events.len().saturating_mul(page.longest());
        let (count, at_most) = if at_most <= room {
            (events.len(), at_most)
        } else {
            page.prefix_within(events, room)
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
                bytes = frame.copy(lanes, page, &events[..count], at_most);
            },
        );
        (count, bytes)
    }

    /// Writes a whole frame that has only this tick's `events`, as most do, if they surely fit.
    /// Says how many bytes they take.
    #[inline(always)]
    pub(super) fn try_plain_frame(&mut self, round: &Round<'_>, events: &[u32]) -> Option<usize> {
        let (&Round { lanes, tick, page, .. }, cap) = (round, round.config.max_frame_bytes);
        const OPENING_LEN: usize = NUMBERED_LEN + HEADER_LEN + varint::len(0);
        let at_most =
            events.len().checked_mul(page.longest()).filter(|&len| len <= cap - OPENING_LEN)?;
        self.start = self.end;
        let (opening, out) = self.room(OPENING_LEN + at_most + HEAD_LEN).split_at_mut(OPENING_LEN);
        let len = copy(lanes, page, events, out);
        opening[..NUMBERED_LEN].copy_from_slice(&message::numbered(TICK, tick as u32));
        opening[NUMBERED_LEN..][..HEADER_LEN]
            .copy_from_slice(&block::header(block::EVENTS, varint::len(0) + len));
        opening[OPENING_LEN - 1] = 0;
        self.end += OPENING_LEN + len;
        Some(len)
    }

    /// Appends `events`, which take `at_most` bytes, and says how many they did take.
    #[inline(always)]
    pub(super) fn copy(
        &mut self,
        lanes: Lanes,
        page: &Page,
        events: &[u32],
        at_most: usize,
    ) -> usize {
        let len = copy(lanes, page, events, self.room(at_most + HEAD_LEN));
        self.end += len;
        len
    }
}

/// `out` has room for a whole head after the last event.
#[inline(always)]
fn copy(lanes: Lanes, page: &Page, events: &[u32], out: &mut [u8]) -> usize {
    if page.longest() <= SHORT_EVENT {
        lanes.run(
            #[inline(always)]
            move |_| copy_events::<false>(page, events, out),
        )
    } else {
        lanes.run(
            #[inline(always)]
            move |_| copy_events::<true>(page, events, out),
        )
    }
}

/// Without `LONG`, the page has no long event, and the loop has no branch to mispredict.
#[inline(always)]
fn copy_events<const LONG: bool>(page: &Page, events: &[u32], out: &mut [u8]) -> usize {
    let (heads, mut end) = (page.heads(), 0);
    for &event in events {
        let head = &heads[event as usize];
        out[end..][..HEAD_LEN].copy_from_slice(&head.0);
        let mut len = usize::from(head.0[SHORT_EVENT]);
        if LONG && len > SHORT_EVENT {
            let bytes = page.bytes_of(event);
            len = bytes.len();
            out[end..][..len].copy_from_slice(bytes);
        }
        end += len;
    }
    end
}
