//! The entities that a group of sessions might see, as columns.
//!
//! A set of candidates is then a mask, with a word for each 64 of them.

use std::ops::Range;

use bytemuck::{cast, cast_slice};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::context::Replication;
use super::grid::Bounds;
use super::members::Eight;
use super::store::Status;
use super::viewers::{Scope, ScopeKind, bounds_of};
use crate::hub::world::EntitySlot;
use crate::schema::SpaceId;
use crate::util::columns::{Block, LANES, above, keep, make_room};
use crate::util::simd::{Wide, prefetch, prefetch_all};
use crate::util::{ROW_LEN, growth};

pub(super) const BLOCKS_PER_WORD: usize = ROW_LEN / LANES;
/// How much of each cell is fetched ahead. The processor finds the rest by itself.
const BLOCKS_AHEAD: usize = 6;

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
    /// The cells of the next group, and those of its points that count.
    cells: Vec<u32>,
    bounds: [[f32; 3]; 2],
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

    /// Finds the cells for the next `gather`, and has them fetched meanwhile.
    #[inline(always)]
    pub(super) fn prepare(
        &mut self,
        wide: Option<Wide>,
        context: &Replication<'_>,
        Scope(scope): &Scope,
    ) {
        let grid = &context.store.grid;
        self.cells.clear();
        self.bounds = [[f32::NEG_INFINITY; 3], [f32::INFINITY; 3]];
        match *scope {
            ScopeKind::Nowhere => {}
            ScopeKind::World => grid.find_all(&mut self.cells),
            ScopeKind::Within(bounds @ Bounds { low, high, .. }) => {
                grid.find(&bounds, &mut self.cells);
                self.bounds = [low, high];
            }
            ScopeKind::Viewpoints(slot) => {
                for (view, margin) in context.views.viewpoints(slot) {
                    grid.find(&bounds_of(view, margin), &mut self.cells);
                }
                grid.sort(&mut self.cells);
            }
        }
        for &cell in &self.cells {
            for eight in grid.cell(cell).members.blocks().iter().take(BLOCKS_AHEAD) {
                prefetch_all(wide, eight);
            }
        }
    }

    #[inline(always)]
    pub(super) fn gather(&mut self, wide: Option<Wide>, context: &Replication<'_>) {
        let store = context.store;
        self.base += self.len as u32 + 1;
        self.sift(wide, context);
        // Half of the range stays unused, so that a forgotten position wraps to a large one.
        if self.base as usize + self.len > i32::MAX as usize {
            self.positions.fill(0);
            self.base = 1;
        }

        let padded = self.words() * ROW_LEN;
        let positions = &mut growth::at_least(&mut self.positions, store.statuses.len())
            [..store.statuses.len()];
        let updates = &mut make_room(&mut self.updates, padded)[..padded];
        let slots = &cast_slice::<Block, u32>(&self.slots)[..self.len];
        // Two loops, so that no read waits to know where a write goes.
        for (&slot, status) in slots.iter().zip(&mut *updates) {
            *status = store.statuses[slot as usize].0;
            prefetch(wide, &positions[slot as usize]);
        }
        for (&slot, position) in slots.iter().zip(self.base..) {
            positions[slot as usize] = position;
        }
        let depths = &cast_slice::<Block, u32>(&self.axes[2])[..self.len];
        self.is_flat = depths.iter().fold(0, |all, z| all | z) == 0;

        self.updated.clear();
        self.irregular.clear();
        for statuses in updates.as_chunks_mut::<ROW_LEN>().0 {
            self.updated.push(above(wide, statuses, Status::UPDATED, 0));
            self.irregular.push(above(
                wide,
                statuses,
                Status::RESHAPED | Status::HAS_GROUP_STATE,
                0,
            ));
            statuses.iter_mut().for_each(|status| *status &= Status::UPDATE);
        }
    }

    /// Fills the columns with the members of the cells that are within the bounds.
    #[inline(always)]
    fn sift(&mut self, wide: Option<Wide>, context: &Replication<'_>) {
        let cells = self.cells.iter().map(|&cell| context.store.grid.cell(cell));
        let room =
            cells.clone().map(|cell| cell.members.len()).sum::<usize>().next_multiple_of(ROW_LEN);
        let [x, y, z] = &mut self.axes;
        let mut columns =
            [x, y, z, &mut self.slots].map(|column| &mut make_room(column, room)[..room + LANES]);
        self.spaces.clear();
        let mut len = 0;
        for cell in cells {
            let (start, mut left) = (len, cell.members.len());
            for eight @ Eight(blocks) in cell.members.blocks() {
                let mask =
                    [(inside(wide, eight, self.bounds) & !(u64::MAX << left.min(LANES))) as u8];
                for (block, column) in blocks.iter().zip(&mut columns) {
                    keep(wide, std::slice::from_ref(block), &mask, column, len);
                }
                (len, left) = (len + mask[0].count_ones() as usize, left.wrapping_sub(LANES));
            }
            match self.spaces.last_mut() {
                Some((space, known)) if *space == cell.space => known.end = len,
                _ => self.spaces.push((cell.space, start..len)),
            }
        }
        self.len = len;
    }
}

/// A bit for each member that is within the corners.
#[inline(always)]
fn inside(wide: Option<Wide>, Eight([x, y, z, _]): &Eight, [low, high]: [[f32; 3]; 2]) -> u64 {
    let axes: [[f32; LANES]; 3] = cast([*x, *y, *z]);
    let Some(Wide { simd, .. }) = wide else {
        let is_inside =
            |lane: usize| (0..3).all(|axis| (low[axis]..=high[axis]).contains(&axes[axis][lane]));
        return (0..LANES).fold(0, |mask, lane| mask | u64::from(is_inside(lane)) << lane);
    };
    let mut mask = u64::MAX;
    for axis in 0..3 {
        let at = f32x8::simd_from(simd, axes[axis]);
        mask &= (at.simd_ge(f32x8::splat(simd, low[axis]))
            & at.simd_le(f32x8::splat(simd, high[axis])))
        .to_bitmask();
    }
    mask
}
