//! One tick's finished events.

use crate::hub::emit::Span;
use crate::util::growth;

pub(crate) const INLINE_LEN: usize = 32;
/// The longest event that lies inline.
pub(crate) const SHORT_EVENT: usize = INLINE_LEN - 1;
const LONG: u8 = u8::MAX;

/// A short event's bytes with its length in the last, or a long event's span with `LONG` there.
///
/// Copying all 32 bytes and advancing by the true length is one load and one store, which beats a
/// `memcpy` of that length.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(crate) struct InlineEvent(pub [u8; INLINE_LEN]);

impl InlineEvent {
    /// The event's length, if it lies here.
    #[inline(always)]
    pub(crate) fn short_len(&self) -> Option<usize> {
        Some(usize::from(self.0[SHORT_EVENT])).filter(|&len| len <= SHORT_EVENT)
    }

    #[inline]
    fn long_span(&self) -> Span {
        let [start, len, ..]: [u32; 8] = bytemuck::cast(self.0);
        Span { start, len }
    }
}

#[derive(Clone, Copy, Default)]
struct KindRun {
    /// The event's position in its set.
    kind: u32,
    /// The first of the unbroken run of events of this kind that it is in.
    run_start: u32,
}

/// One tick's finished events. An event is named by its position here.
#[derive(Default)]
pub(crate) struct TickEvents {
    inline: Vec<InlineEvent>,
    runs: Vec<KindRun>,
    last_run: KindRun,
    long_bytes: Vec<u8>,
    /// Snapshots come last, from here on, so one cut parts them from any sorted list of events.
    first_snapshot: u32,
    longest: usize,
    /// The sum of the events' lengths.
    total_len: usize,
}

impl TickEvents {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.inline.len()
    }

    #[inline]
    pub(crate) fn inline(&self) -> &[InlineEvent] {
        &self.inline
    }

    /// The length of the longest event.
    #[inline]
    pub(crate) fn longest(&self) -> usize {
        self.longest
    }

    /// Whether every event is as long as the longest.
    #[inline]
    pub(crate) fn is_of_one_length(&self) -> bool {
        self.len().checked_mul(self.longest) == Some(self.total_len)
    }

    /// Whether 32 bits can still number events of `len` more bytes, and say where they lie.
    #[inline]
    pub(crate) fn has_room(&self, len: usize) -> bool {
        self.long_bytes.len() + len + self.len() <= i32::MAX as usize
    }

    /// Adds the event that is the first `len` of `bytes`. It is quicker if more bytes follow.
    #[inline(always)]
    pub(crate) fn push(&mut self, kind: u32, bytes: &[u8], len: usize) {
        if kind != self.last_run.kind {
            self.last_run = KindRun { kind, run_start: self.len() as u32 };
        }
        self.runs.push(self.last_run);
        self.longest = self.longest.max(len);
        self.total_len += len;
        match bytes.first_chunk() {
            Some(&padded) if len <= SHORT_EVENT => {
                self.inline.push_mut(InlineEvent(padded)).0[SHORT_EVENT] = len as u8
            }
            _ => self.push_exact(&bytes[..len]),
        }
    }

    fn push_exact(&mut self, event: &[u8]) {
        let InlineEvent(inline) = self.inline.push_mut(InlineEvent([0; INLINE_LEN]));
        if event.len() <= SHORT_EVENT {
            inline[..event.len()].copy_from_slice(event);
            inline[SHORT_EVENT] = event.len() as u8;
        } else {
            *inline = bytemuck::cast([
                self.long_bytes.len() as u32,
                event.len() as u32,
                0,
                0,
                0,
                0,
                0,
                0,
            ]);
            inline[SHORT_EVENT] = LONG;
            self.long_bytes.extend_from_slice(event);
        }
    }

    pub(crate) fn clear(&mut self) {
        self.inline.clear();
        self.runs.clear();
        self.long_bytes.clear();
        (self.longest, self.total_len) = (0, 0);
        self.last_run = KindRun::default();
    }

    pub(super) fn memory(&self) -> usize {
        self.inline.capacity() * INLINE_LEN
            + self.runs.capacity() * size_of::<KindRun>()
            + self.long_bytes.capacity()
    }

    pub(crate) fn shrink(&mut self) {
        self.inline.shrink_to_fit();
        self.runs.shrink_to_fit();
        self.long_bytes.shrink_to_fit();
    }

    pub(crate) fn reserve(&mut self, events: usize) {
        growth::reserve(&mut self.inline, events);
        growth::reserve(&mut self.runs, events);
    }

    /// Says that only snapshots are pushed from here on.
    pub(crate) fn end_ordered(&mut self) {
        self.first_snapshot = self.len() as u32;
    }

    #[inline]
    pub(crate) fn len_of(&self, event: u32) -> usize {
        let inline = &self.inline[event as usize];
        inline.short_len().unwrap_or(inline.long_span().len as usize)
    }

    #[inline]
    pub(crate) fn bytes_of(&self, event: u32) -> &[u8] {
        let inline = &self.inline[event as usize];
        inline
            .short_len()
            .map_or_else(|| &self.long_bytes[inline.long_span().range()], |len| &inline.0[..len])
    }

    #[inline]
    pub(crate) fn kind_of(&self, event: u32) -> usize {
        self.runs[event as usize].kind as usize
    }

    /// The kind of all of the sorted `events`, if they lie in one run of it, as they do when one
    /// system emitted them.
    #[inline]
    pub(crate) fn kind_of_all(&self, events: &[u32]) -> Option<usize> {
        let (&first, &last) = events.first().zip(events.last())?;
        let run =
            if first >= self.last_run.run_start { self.last_run } else { self.runs[last as usize] };
        (run.run_start <= first).then_some(run.kind as usize)
    }

    #[inline]
    pub(crate) fn is_ordered(&self, event: u32) -> bool {
        event < self.first_snapshot
    }

    /// Parts a sorted list into its ordered events and its snapshots.
    #[inline]
    pub(crate) fn split<'a>(&self, events: &'a [u32]) -> (&'a [u32], &'a [u32]) {
        if self.first_snapshot as usize == self.len() {
            return (events, &[]);
        }
        events.split_at(events.partition_point(|&event| self.is_ordered(event)))
    }

    /// How many of `events`, from the first, fit in `room` bytes, and how many bytes they take.
    pub(crate) fn prefix_within<'a>(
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
