//! The last few ticks' events, each encoded once.

use super::emitter::Span;

/// An event this short is copied as exactly this many bytes, which beats a `memcpy` of its length.
pub(super) const SHORT_EVENT: usize = 32;

/// One tick's finished events. An event is named by its position here.
#[derive(Default)]
pub(super) struct Page {
    /// Once sealed, followed by `SHORT_EVENT` bytes of padding.
    pub bytes: Vec<u8>,
    pub spans: Vec<Span>,
    /// Each event's position in its set.
    pub kinds: Vec<u32>,
    /// Snapshots come last, from here on, so one cut parts them from any sorted list of events.
    pub first_snapshot: u32,
    pub longest: usize,
}

impl Page {
    /// Makes an event of the bytes that were appended from `start` on.
    #[inline]
    pub(super) fn finish_event(&mut self, kind: u32, start: usize) {
        self.longest = self.longest.max(self.bytes.len() - start);
        self.spans.push(Span::new(start, self.bytes.len()));
        self.kinds.push(kind);
    }

    pub(super) fn seal(&mut self) {
        self.bytes.extend_from_slice(&[0; SHORT_EVENT]);
    }

    #[inline]
    pub(super) fn len_of(&self, event: u32) -> usize {
        self.spans[event as usize].len as usize
    }

    pub(super) fn bytes_of(&self, event: u32) -> &[u8] {
        &self.bytes[self.spans[event as usize].range()]
    }

    #[inline]
    pub(super) fn kind_of(&self, event: u32) -> usize {
        self.kinds[event as usize] as usize
    }

    /// Parts a sorted list into its ordered events and its snapshots.
    #[inline]
    pub(super) fn split<'a>(&self, events: &'a [u32]) -> (&'a [u32], &'a [u32]) {
        if self.first_snapshot as usize == self.spans.len() {
            return (events, &[]);
        }
        events.split_at(events.partition_point(|&event| event < self.first_snapshot))
    }

    /// How many of `events`, from the first, fit in `room` bytes, and how many bytes they take.
    pub(super) fn prefix_within<'a>(
        &self,
        events: impl IntoIterator<Item = &'a u32>,
        room: usize,
    ) -> (usize, usize) {
        let (mut count, mut bytes) = (0, 0);
        for &event in events {
            let with_this = bytes + self.len_of(event);
            if with_this > room {
                break;
            }
            (count, bytes) = (count + 1, with_this);
        }
        (count, bytes)
    }
}

pub(super) struct Log {
    /// One more than the depth, so that a tick can still read the page that it expires.
    pages: Vec<Page>,
}

impl Log {
    pub(super) fn new(depth: u32) -> Self {
        Self {
            pages: (0..=depth).map(|_| Page::default()).collect(),
        }
    }

    /// How many ticks a frame can carry.
    pub(super) fn depth(&self) -> u64 {
        self.pages.len() as u64 - 1
    }

    fn position(&self, tick: u64) -> usize {
        (tick % self.pages.len() as u64) as usize
    }

    pub(super) fn page(&self, tick: u64) -> &Page {
        &self.pages[self.position(tick)]
    }

    pub(super) fn blank_page(&mut self, tick: u64) -> &mut Page {
        let position = self.position(tick);
        let page = &mut self.pages[position];
        page.bytes.clear();
        page.spans.clear();
        page.kinds.clear();
        page.longest = 0;
        page
    }
}
