//! What each session sees of the tick's events, kept until its turn.
//!
//! Events and entities each have a grid, and each grid its own order of sessions. So when the set
//! has states, events are searched first, and the frames are written in the entities' order.

use crate::hub::route::Matches;
use crate::util::simd::{Wide, prefetch};

/// Where one session's events lie.
#[derive(Clone, Copy, Default)]
struct Note {
    shard: u32,
    len: u32,
    start: usize,
}

/// What one shard has found.
#[derive(Default)]
pub(super) struct Notes {
    events: Vec<u32>,
    /// Each session's slot, and how many of the `events` are its.
    lens: Vec<[u32; 2]>,
}

impl Notes {
    pub(super) fn add(&mut self, matches: &Matches<'_>) {
        self.lens.extend(matches.iter().map(|(slot, events)| [slot as u32, events.len() as u32]));
        self.events.extend_from_slice(matches.events());
    }
}

#[derive(Default)]
pub(super) struct NotedEvents {
    by_shard: Vec<Vec<u32>>,
    /// Empty if no session sees any.
    by_slot: Vec<Note>,
}

impl NotedEvents {
    /// Takes the tick's notes, and leaves them empty.
    pub(super) fn collect<'a>(
        &mut self,
        slots: usize,
        all: impl ExactSizeIterator<Item = &'a mut Notes>,
    ) {
        self.by_slot.clear();
        self.by_shard.resize_with(all.len(), Vec::new);
        for ((notes, events), shard) in all.zip(&mut self.by_shard).zip(0..) {
            std::mem::swap(events, &mut notes.events);
            if !notes.lens.is_empty() {
                self.by_slot.resize(slots, Note::default());
            }
            let mut start = 0;
            for [slot, len] in notes.lens.drain(..) {
                self.by_slot[slot as usize] = Note { shard, len, start };
                start += len as usize;
            }
        }
    }

    /// Gives the shards their buffers back.
    pub(super) fn release<'a>(&mut self, all: impl Iterator<Item = &'a mut Notes>) {
        for (notes, events) in all.zip(&mut self.by_shard) {
            events.clear();
            std::mem::swap(events, &mut notes.events);
        }
    }

    #[inline(always)]
    pub(super) fn of(&self, slot: usize) -> &[u32] {
        self.by_slot.get(slot).map_or(&[], |&Note { shard, len, start }| {
            &self.by_shard[shard as usize][start..][..len as usize]
        })
    }

    #[inline(always)]
    pub(super) fn fetch(&self, wide: Option<Wide>, slot: usize) {
        if let Some(note) = self.by_slot.get(slot) {
            prefetch(wide, note);
        }
    }
}
