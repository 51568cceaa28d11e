//! The entities that a group of sessions might see, as columns.
//!
//! A set of candidates is then a mask, with a word for each 64 of them.

use std::ops::Range;

use bytemuck::cast_slice;

use super::context::Replication;
use super::grid::Member;
use super::store::Status;
use super::viewers::{Scope, ScopeKind, cells_of};
use crate::hub::world::EntitySlot;
use crate::schema::SpaceId;
use crate::util::columns::{Block, LANES, make_room};
use crate::util::{ROW_LEN, growth};

pub(super) const BLOCKS_PER_WORD: usize = ROW_LEN / LANES;

#[derive(Default)]
pub(super) struct Candidates {
    /// The columns never shrink, and run on to the end of a word with whatever was there.
    pub axes: [Vec<Block>; 3],
    pub slots: Vec<Block>,
    /// Meaningful for those that are `updated`.
    pub updates: Vec<Block>,
    pub len: usize,
    /// Whether every z is 0.
    pub is_flat: bool,
    pub updated: Vec<u64>,
    /// Those for which it matters who is looking, or what the client has had.
    pub irregular: Vec<u64>,
    /// Which of them lie in each space.
    spaces: Vec<(SpaceId, Range<usize>)>,
    /// By entity slot, `base` plus its position here. Raising `base` forgets them all.
    positions: Vec<u32>,
    base: u32,
    cells: Vec<u32>,
}

impl Candidates {
    #[inline]
    pub(super) fn words(&self) -> usize {
        self.len.div_ceil(ROW_LEN)
    }

    #[inline]
    pub(super) fn slot(&self, position: usize) -> EntitySlot {
        cast_slice::<Block, u32>(&self.slots)[position]
    }

    /// Where an entity lies among them. For any other it is past the end of their last word.
    #[inline(always)]
    pub(super) fn positions(&self) -> impl Fn(EntitySlot) -> usize {
        let (positions, base) = (&self.positions[..], self.base);
        move |slot| positions[slot as usize].wrapping_sub(base) as usize
    }

    #[inline]
    pub(super) fn in_space(&self, space: SpaceId) -> Range<usize> {
        self.spaces.iter().find(|(of, _)| *of == space).map_or(0..0, |(_, range)| range.clone())
    }

    #[inline(always)]
    pub(super) fn gather(&mut self, context: &Replication<'_>, scope: &Scope) {
        let store = context.store;
        self.find_cells(context, scope);
        let len: usize = self.cells.iter().map(|&cell| store.grid.cell(cell).members.len()).sum();
        // Half of the range stays unused, so that a forgotten position wraps to a large one.
        self.base += self.len as u32 + 1;
        if self.base as usize + len > i32::MAX as usize {
            self.positions.fill(0);
            self.base = 1;
        }
        self.len = len;

        let padded = self.words() * ROW_LEN;
        let positions = growth::at_least(&mut self.positions, store.statuses.len());
        let [x, y, z] = self.axes.each_mut().map(|column| &mut make_room(column, padded)[..padded]);
        let slots = &mut make_room(&mut self.slots, padded)[..padded];
        let updates = &mut make_room(&mut self.updates, padded)[..padded];
        self.spaces.clear();
        let (mut next, mut depth) = (0, 0);
        for cell in self.cells.iter().map(|&cell| store.grid.cell(cell)) {
            let range = next..next + cell.members.len();
            match self.spaces.last_mut() {
                Some((space, known)) if *space == cell.space => known.end = range.end,
                _ => self.spaces.push((cell.space, range.clone())),
            }
            let (x, y, z) = (&mut x[range.clone()], &mut y[range.clone()], &mut z[range.clone()]);
            let slots = &mut slots[range];
            for (row, &Member { at, slot }) in cell.members.iter().enumerate() {
                [x[row], y[row], z[row]] = at.map(f32::to_bits);
                slots[row] = slot;
                depth |= z[row];
            }
            next += cell.members.len();
        }
        self.is_flat = depth == 0;
        for ((&slot, status), position) in slots[..len].iter().zip(&mut *updates).zip(self.base..) {
            *status = store.statuses[slot as usize].0;
            positions[slot as usize] = position;
        }

        self.updated.clear();
        self.irregular.clear();
        for statuses in updates.as_chunks_mut::<ROW_LEN>().0 {
            self.updated.push(flagged(statuses, Status::UPDATED));
            self.irregular.push(flagged(statuses, Status::RESHAPED | Status::HAS_GROUP_STATE));
            statuses.iter_mut().for_each(|status| *status &= Status::UPDATE);
        }
    }

    fn find_cells(&mut self, context: &Replication<'_>, Scope(scope): &Scope) {
        let grid = &context.store.grid;
        self.cells.clear();
        match *scope {
            ScopeKind::Nowhere => {}
            ScopeKind::World => grid.find_all(&mut self.cells),
            ScopeKind::Cells(cells) => grid.find(&cells, &mut self.cells),
            ScopeKind::Viewpoints(slot) => {
                for (view, margin) in context.views.viewpoints(slot) {
                    grid.find(&cells_of(grid, view, margin), &mut self.cells);
                }
                grid.sort(&mut self.cells);
            }
        }
    }
}

#[inline(always)]
fn flagged(statuses: &[u32; ROW_LEN], flags: u32) -> u64 {
    pack(&statuses.map(|status| u8::from(status & flags != 0)))
}

/// A bit for each of the `marks`, which are 0 or 1.
#[inline(always)]
pub(super) fn pack(marks: &[u8; ROW_LEN]) -> u64 {
    // The product has the low bit of each byte in its top byte.
    let gather = |eight: &[u8; 8]| {
        (u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
    };
    let eights = marks.as_chunks::<8>().0;
    u64::from_le_bytes(std::array::from_fn(|block| gather(&eights[block])))
}
