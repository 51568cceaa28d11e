//! The last few ticks' events, each encoded once.

use super::emitter::Span;
use super::growth;

pub(super) const HEAD_LEN: usize = 32;
/// The longest event that lies in its head.
pub(super) const SHORT_EVENT: usize = HEAD_LEN - 1;
const LONG: u8 = u8::MAX;

/// A short event's bytes with its length in the last, or a long event's span with `LONG` there.
///
/// Copying all 32 bytes and advancing by the true length is one load and one store, which beats a
/// `memcpy` of that length.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Head(pub [u8; HEAD_LEN]);

impl Head {
    /// The event's length, if it lies here.
    #[inline(always)]
    pub(super) fn short_len(&self) -> Option<usize> {
        Some(usize::from(self.0[SHORT_EVENT])).filter(|&len| len <= SHORT_EVENT)
    }

    #[inline]
    fn long_span(&self) -> Span {
        let [start, len, ..]: [u32; 8] = bytemuck::cast(self.0);
        Span { start, len }
    }
}

#[derive(Clone, Copy, Default)]
struct Label {
    /// The event's position in its set.
    kind: u32,
    /// The first of the unbroken run of events of this kind that it is in.
    run_start: u32,
}

/// One tick's finished events. An event is named by its position here.
#[derive(Default)]
pub(super) struct Page {
    heads: Vec<Head>,
    labels: Vec<Label>,
    last_label: Label,
    long_bytes: Vec<u8>,
    /// Snapshots come last, from here on, so one cut parts them from any sorted list of events.
    first_snapshot: u32,
    longest: usize,
}

impl Page {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.heads.len()
    }

    #[inline]
    pub(super) fn heads(&self) -> &[Head] {
        &self.heads
    }

    /// The length of the longest event.
    #[inline]
    pub(super) fn longest(&self) -> usize {
        self.longest
    }

    /// Whether 32 bits can still number events of `len` more bytes, and say where they lie.
    #[inline]
    pub(super) fn has_room(&self, len: usize) -> bool {
        self.long_bytes.len() + len + self.len() <= i32::MAX as usize
    }

    /// Adds the event that is the first `len` of `bytes`. It is quicker if more bytes follow.
    #[inline(always)]
    pub(super) fn push(&mut self, kind: u32, bytes: &[u8], len: usize) {
        if kind != self.last_label.kind {
            self.last_label = Label { kind, run_start: self.len() as u32 };
        }
        self.labels.push(self.last_label);
        self.longest = self.longest.max(len);
        match bytes.first_chunk() {
            Some(&padded) if len <= SHORT_EVENT => {
                self.heads.push_mut(Head(padded)).0[SHORT_EVENT] = len as u8
            }
            _ => self.push_head(&bytes[..len]),
        }
    }

    fn push_head(&mut self, event: &[u8]) {
        let Head(head) = self.heads.push_mut(Head([0; HEAD_LEN]));
        if event.len() <= SHORT_EVENT {
            head[..event.len()].copy_from_slice(event);
            head[SHORT_EVENT] = event.len() as u8;
        } else {
            *head = bytemuck::cast([
                self.long_bytes.len() as u32,
                event.len() as u32,
                0,
                0,
                0,
                0,
                0,
                0,
            ]);
            head[SHORT_EVENT] = LONG;
            self.long_bytes.extend_from_slice(event);
        }
    }

    pub(super) fn reserve(&mut self, events: usize) {
        growth::reserve(&mut self.heads, events);
        growth::reserve(&mut self.labels, events);
    }

    /// Says that only snapshots are pushed from here on.
    pub(super) fn end_ordered(&mut self) {
        self.first_snapshot = self.len() as u32;
    }

    #[inline]
    pub(super) fn len_of(&self, event: u32) -> usize {
        let head = &self.heads[event as usize];
        head.short_len().unwrap_or(head.long_span().len as usize)
    }

    #[inline]
    pub(super) fn bytes_of(&self, event: u32) -> &[u8] {
        let head = &self.heads[event as usize];
        head.short_len()
            .map_or_else(|| &self.long_bytes[head.long_span().range()], |len| &head.0[..len])
    }

    #[inline]
    pub(super) fn kind_of(&self, event: u32) -> usize {
        self.labels[event as usize].kind as usize
    }

    /// The kind of all of the sorted `events`, if they lie in one run of it, as they do when one
    /// system emitted them.
    #[inline]
    pub(super) fn kind_of_all(&self, events: &[u32]) -> Option<usize> {
        let (&first, &last) = events.first().zip(events.last())?;
        let label = if first >= self.last_label.run_start {
            self.last_label
        } else {
            self.labels[last as usize]
        };
        (label.run_start <= first).then_some(label.kind as usize)
    }

    #[inline]
    pub(super) fn is_ordered(&self, event: u32) -> bool {
        event < self.first_snapshot
    }

    /// Parts a sorted list into its ordered events and its snapshots.
    #[inline]
    pub(super) fn split<'a>(&self, events: &'a [u32]) -> (&'a [u32], &'a [u32]) {
        if self.first_snapshot as usize == self.len() {
            return (events, &[]);
        }
        events.split_at(events.partition_point(|&event| self.is_ordered(event)))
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
        Self { pages: (0..=depth).map(|_| Page::default()).collect() }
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

    /// Unless some event `waits`, this is the last tick's page again, which is still in the cache.
    pub(super) fn blank_page(&mut self, tick: u64, waits: bool) -> &mut Page {
        let (position, previous) = (self.position(tick), self.position(tick + self.depth()));
        if !waits {
            self.pages.swap(position, previous);
        }
        let page = &mut self.pages[position];
        page.heads.clear();
        page.labels.clear();
        page.long_bytes.clear();
        page.longest = 0;
        page.last_label = Label::default();
        page
    }
}
