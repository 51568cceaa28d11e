//! The entities of one cell, in blocks that a group of viewers sifts eight at a time.

use crate::hub::world::EntitySlot;
use crate::util::columns::{Block, LANES};

#[derive(Clone, Copy)]
pub(super) struct Member {
    pub at: [f32; 3],
    pub slot: EntitySlot,
}

/// The x, y, z and slot of eight members.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Eight(pub [Block; 4]);

#[derive(Default)]
pub(super) struct Members {
    /// The last runs on with whatever was there.
    blocks: Vec<Eight>,
    len: usize,
}

impl Members {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(super) fn blocks(&self) -> &[Eight] {
        &self.blocks
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> Member {
        let [x, y, z, slot] = self.blocks[index / LANES].0.map(|column| column.0[index % LANES]);
        Member { at: [x, y, z].map(f32::from_bits), slot }
    }

    #[inline]
    pub(super) fn set(&mut self, index: usize, Member { at, slot }: Member) {
        let [x, y, z] = at.map(f32::to_bits);
        for (column, value) in self.blocks[index / LANES].0.iter_mut().zip([x, y, z, slot]) {
            column.0[index % LANES] = value;
        }
    }

    pub(super) fn push(&mut self, member: Member) {
        if self.len.is_multiple_of(LANES) {
            // A sparse world has many cells of one block, and `push` would make room for four.
            self.blocks.reserve_exact(usize::from(self.blocks.is_empty()));
            self.blocks.push(Eight::default());
        }
        self.len += 1;
        self.set(self.len - 1, member);
    }

    /// Gives the member that has taken its place, if any.
    pub(super) fn swap_remove(&mut self, index: usize) -> Option<Member> {
        self.len -= 1;
        let last = self.get(self.len);
        self.set(index, last);
        self.blocks.truncate(self.len.div_ceil(LANES));
        (index < self.len).then_some(last)
    }
}
