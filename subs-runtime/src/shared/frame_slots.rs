//! Where finished frames wait for their links.
//!
//! Sessions with neighbouring slots share one row. The hub then takes one lock for all their
//! frames, and finds out who is ready from a few bytes that stay in its cache.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex};
use std::task::{Context, Waker};

use crate::util::{ROW_LEN, bit, growth, lock, register, set_bits};
use crate::wire::block;

pub(crate) struct FrameSlots {
    /// The slots whose frame is published and not yet sent. Written only under the lock.
    filled: AtomicU64,
    /// The slots that want no frame: their clients are behind with acknowledgements.
    held: AtomicU64,
    /// The slots whose links are slow, and want small frames.
    limited: AtomicU64,
    /// The slots that have a queue of frames to send first.
    queued: AtomicU64,
    closing: AtomicU64,
    /// A link holds it for a few loads and stores, and nobody across I/O or a wake.
    contents: Mutex<Contents>,
}

struct Contents {
    /// The slots whose frame has not been taken, and those of them whose frame is in `arena`.
    waiting: u64,
    in_arena: u64,
    /// The slots that have a waker.
    asleep: u64,
    arena: Option<Arc<Arenas>>,
    extents: [Extent; ROW_LEN],
    wakers: [Option<Waker>; ROW_LEN],
    /// For a frame that its link has not taken by the next tick.
    frames: [Vec<u8>; ROW_LEN],
}

/// The buffers in which a tick's frames lie: one for each thread that wrote some.
pub(crate) type Arenas = Vec<Vec<u8>>;

/// Where a frame lies in the arenas, taken end to end: 40 bits of start, and the 24 of a frame's
/// length.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extent(u64);

impl Extent {
    #[inline]
    pub(crate) fn new(start: usize, len: usize) -> Self {
        Self((start as u64) << 24 | len as u64)
    }

    #[inline]
    pub(crate) fn len(self) -> usize {
        self.0 as usize & block::MAX_LEN
    }

    #[inline]
    pub(crate) fn after(self, bytes: usize) -> Self {
        Self(self.0 + ((bytes as u64) << 24))
    }

    #[inline]
    fn of(self, mut arenas: &[Vec<u8>]) -> &[u8] {
        let mut start = (self.0 >> 24) as usize;
        while start >= arenas[0].len() {
            (start, arenas) = (start - arenas[0].len(), &arenas[1..]);
        }
        &arenas[0][start..][..self.len()]
    }
}

/// Clears a slot's bit, and tells whether it was set.
#[inline]
fn take(mask: &mut u64, slot: usize) -> bool {
    std::mem::replace(mask, *mask & !bit(slot)) & bit(slot) != 0
}

/// Other threads share the mask's cache line, so it is written only for a change.
fn set(mask: &AtomicU64, slot: usize, value: bool) {
    match (mask.load(Relaxed) & bit(slot) != 0, value) {
        (false, true) => _ = mask.fetch_or(bit(slot), Release),
        (true, false) => _ = mask.fetch_and(!bit(slot), Release),
        _ => {}
    }
}

impl Contents {
    #[inline]
    fn bytes_in_arena(&self, slot: usize) -> &[u8] {
        self.arena.as_ref().map_or(&[], |arena| self.extents[slot].of(arena))
    }

    fn move_out_of_arena(&mut self, slot: usize) {
        if take(&mut self.in_arena, slot) {
            let mut frame = std::mem::take(&mut self.frames[slot]);
            let bytes = self.bytes_in_arena(slot);
            frame.clear();
            growth::reserve(&mut frame, bytes.len());
            frame.extend_from_slice(bytes);
            self.frames[slot] = frame;
        }
    }
}

/// The hub's side.
impl FrameSlots {
    pub(super) fn new() -> Self {
        let contents = Contents {
            waiting: 0,
            in_arena: 0,
            asleep: 0,
            arena: None,
            extents: [Extent::default(); ROW_LEN],
            wakers: [const { None }; ROW_LEN],
            frames: [const { Vec::new() }; ROW_LEN],
        };
        let [filled, held, limited, queued, closing] = Default::default();
        Self { filled, held, limited, queued, closing, contents: Mutex::new(contents) }
    }

    /// The slots that can take a frame.
    #[inline]
    pub(crate) fn ready(&self) -> u64 {
        let busy = self.filled.load(Acquire) | self.queued.load(Acquire);
        !(busy | self.held.load(Relaxed) | self.closing.load(Relaxed))
    }

    #[inline]
    pub(crate) fn limited(&self) -> u64 {
        self.limited.load(Relaxed)
    }

    /// Call it with the lock held, which makes a plain store enough.
    #[inline]
    fn set_unfilled(&self, slot: usize) {
        self.filled.store(self.filled.load(Relaxed) & !bit(slot), Release);
    }

    /// Gives a frame to each slot in `mask`, all of which were ready, and collects their `wakers`.
    pub(crate) fn publish(
        &self,
        arena: &Arc<Arenas>,
        mask: u64,
        extent_of: impl Fn(usize) -> Extent,
        wakers: &mut Vec<Waker>,
    ) {
        let contents = &mut *lock(&self.contents);
        contents.arena = Some(Arc::clone(arena));
        contents.waiting |= mask;
        contents.in_arena = mask;
        set_bits(mask).for_each(|slot| contents.extents[slot] = extent_of(slot));
        self.filled.store(self.filled.load(Relaxed) | mask, Release);
        wakers.extend(
            set_bits(contents.asleep & mask).filter_map(|slot| contents.wakers[slot].take()),
        );
        contents.asleep &= !mask;
    }

    /// Lets go of the arena. A frame that has not been taken moves to its slot's own buffer, so a
    /// stalled session holds its own frame and nobody else's.
    pub(crate) fn free_arena(&self) {
        let contents = &mut *lock(&self.contents);
        set_bits(contents.in_arena).for_each(|slot| contents.move_out_of_arena(slot));
        contents.arena = None;
    }

    /// Frees the slots' own buffers that hold no frame.
    pub(crate) fn shrink(&self) {
        let contents = &mut *lock(&self.contents);
        set_bits(!contents.waiting).for_each(|slot| contents.frames[slot] = Vec::new());
    }

    /// Clears a slot whose link has ended, for the next session.
    pub(super) fn vacate(&self, slot: usize) {
        let (slot, mut contents) = (slot % ROW_LEN, lock(&self.contents));
        let Contents { waiting, in_arena, asleep, .. } = &mut *contents;
        [waiting, in_arena, asleep].into_iter().for_each(|mask| *mask &= !bit(slot));
        self.set_unfilled(slot);
        let leftovers = (contents.wakers[slot].take(), std::mem::take(&mut contents.frames[slot]));
        drop(contents);
        drop(leftovers);
        for mask in [&self.held, &self.limited, &self.queued, &self.closing] {
            set(mask, slot, false);
        }
    }
}

/// The link's side.
impl FrameSlots {
    /// Puts the slot's frame in the empty `out`, and tells whether there was one. The slot is not
    /// ready until `frame_sent`. In either case the next frame wakes the `context`.
    pub(super) fn take_frame(&self, slot: usize, context: &Context<'_>, out: &mut Vec<u8>) -> bool {
        let (slot, mut contents) = (slot % ROW_LEN, lock(&self.contents));
        register(&mut contents.wakers[slot], context.waker());
        contents.asleep |= bit(slot);
        if !take(&mut contents.waiting, slot) {
            return false;
        }
        if !take(&mut contents.in_arena, slot) {
            std::mem::swap(out, &mut contents.frames[slot]);
        } else if let Some(arena) = contents.arena.clone() {
            let extent = contents.extents[slot];
            drop(contents);
            growth::reserve(out, extent.len());
            out.extend_from_slice(extent.of(&arena));
        }
        true
    }

    pub(super) fn frame_sent(&self, slot: usize) {
        let _contents = lock(&self.contents);
        self.set_unfilled(slot);
    }

    #[inline]
    pub(super) fn is_filled(&self, slot: usize) -> bool {
        self.filled.load(Acquire) & bit(slot) != 0
    }

    /// Takes the frame of a slot that `is_filled` and gives it back, in one step and with no copy.
    #[inline]
    pub(super) fn lend_frame<R>(&self, slot: usize, consume: impl FnOnce(&[u8]) -> R) -> R {
        let (slot, contents) = (slot % ROW_LEN, &mut *lock(&self.contents));
        take(&mut contents.waiting, slot);
        // The hub cannot act on this until the lock is free.
        self.set_unfilled(slot);
        let in_arena = take(&mut contents.in_arena, slot);
        consume(if in_arena { contents.bytes_in_arena(slot) } else { &contents.frames[slot] })
    }

    pub(super) fn set_held(&self, slot: usize, held: bool) {
        set(&self.held, slot, held);
    }

    #[cfg(feature = "tcp")]
    pub(super) fn set_limited(&self, slot: usize, limited: bool) {
        set(&self.limited, slot, limited);
    }

    #[inline]
    pub(super) fn is_queued(&self, slot: usize) -> bool {
        self.queued.load(Acquire) & bit(slot) != 0
    }

    pub(super) fn set_queued(&self, slot: usize, queued: bool) {
        set(&self.queued, slot, queued);
    }

    #[inline]
    pub(super) fn is_closing(&self, slot: usize) -> bool {
        self.closing.load(Acquire) & bit(slot) != 0
    }

    pub(super) fn set_closing(&self, slot: usize) {
        self.closing.fetch_or(bit(slot), Release);
    }
}
