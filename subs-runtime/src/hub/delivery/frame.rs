//! A `TICK` message under construction. Copying events into it is the tick's innermost loop.

use crate::codec::varint;
use crate::hub::log::{Page, SHORT_EVENT};
use crate::wire::block::{self, HEADER_LEN};
use crate::wire::message::{self, TICK};

#[derive(Default)]
pub(crate) struct Frame {
    /// Never shrinks, so that a copy may run past the frame's end without zeroing anything first.
    buffer: Vec<u8>,
    len: usize,
}

impl Frame {
    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn start(&mut self, tick: u64) {
        self.len = 0;
        self.push(&message::numbered(TICK, tick as u32));
    }

    #[inline]
    fn room(&mut self, len: usize) -> &mut [u8] {
        if self.buffer.len() < self.len + len {
            self.grow(self.len + len);
        }
        &mut self.buffer[self.len..]
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        // An eighth to spare, where doubling would waste half of every session's buffer.
        let len = len + len / 8 + 64;
        self.buffer.reserve_exact(len - self.buffer.len());
        self.buffer.resize(len, 0);
    }

    #[inline]
    pub(super) fn push(&mut self, bytes: &[u8]) {
        self.room(bytes.len())[..bytes.len()].copy_from_slice(bytes);
        self.len += bytes.len();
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
    #[inline]
    pub(super) fn push_block(&mut self, kind: u8, fill: impl FnOnce(&mut Self)) {
        self.push(&[0; HEADER_LEN]);
        let start = self.len;
        fill(self);
        self.buffer[start - HEADER_LEN..start]
            .copy_from_slice(&block::header(kind, self.len - start));
    }

    /// The bytes left under `cap` for the events of a new `EVENTS` block.
    #[inline]
    pub(super) fn room_for_events(&self, age: u64, cap: usize) -> usize {
        cap.saturating_sub(self.len + HEADER_LEN + varint::len(age))
    }

    /// Appends an `EVENTS` block with as many of `events` as fit under `cap`, and says how many.
    #[inline]
    pub(super) fn push_events(
        &mut self,
        age: u64,
        page: &Page,
        events: &[u32],
        cap: usize,
        on_copy: impl FnMut(u32),
    ) -> usize {
        let room = self.room_for_events(age, cap);
        let at_most = events.len().saturating_mul(page.longest);
        let (count, bytes) = if page.longest <= SHORT_EVENT && at_most <= room {
            (events.len(), at_most)
        } else {
            page.prefix_within(events, room)
        };
        if count > 0 {
            self.push_block(block::EVENTS, |frame| {
                frame.push_varint(age);
                frame.copy(page, &events[..count], bytes, on_copy);
            });
        }
        count
    }

    /// Appends `events`, which take `at_most` bytes.
    #[inline]
    pub(super) fn copy(
        &mut self,
        page: &Page,
        events: &[u32],
        at_most: usize,
        mut on_copy: impl FnMut(u32),
    ) {
        let (spans, bytes) = (&page.spans[..], &page.bytes[..]);
        let out = self.room(at_most + SHORT_EVENT);
        let mut end = 0;
        for &event in events {
            let span = spans[event as usize];
            let (start, len) = (span.start as usize, span.len as usize);
            if len <= SHORT_EVENT {
                out[end..end + SHORT_EVENT].copy_from_slice(&bytes[start..start + SHORT_EVENT]);
            } else {
                copy_long(&mut out[end..end + len], &bytes[start..start + len]);
            }
            end += len;
            on_copy(event);
        }
        self.len += end;
    }
}

/// Kept out of line, or the compiler would merge both arms of the loop into one `memcpy`.
#[inline(never)]
fn copy_long(to: &mut [u8], from: &[u8]) {
    to.copy_from_slice(from);
}
