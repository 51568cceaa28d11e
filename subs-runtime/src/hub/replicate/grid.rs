//! Where the entities lie that can be seen. It lasts from tick to tick, so one that does not move
//! costs nothing.
//!
//! Only occupied cells exist. They are about as wide as the smaller of the viewers' radii.

use std::array::from_fn;

use rustc_hash::FxHashMap;

use super::members::{Member, Members};
use crate::hub::world::{EntitySlot, Place};
use crate::schema::SpaceId;
use crate::util::columns::LANES;
use crate::util::growth;
use crate::util::simd::{Wide, prefetch, prefetch_all};

/// The cell of the entities that have no position.
const UNPLACED: u32 = 0;
/// Cells may be this much wider or narrower than is best, for ever.
const TOLERANCE: f32 = 1.5;
/// Keeps cell numbers apart over a useful range, however small the radii.
const MIN_WIDTH: f32 = 1e-3;

/// A cell's numbers along x, y and z.
pub(super) type Coordinates = [u32; 3];

/// The points of one space from `low` to `high`, inclusive.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub space: SpaceId,
    pub low: [f32; 3],
    pub high: [f32; 3],
}

#[derive(Default)]
#[repr(align(64))]
pub(super) struct Cell {
    pub space: SpaceId,
    coordinates: Coordinates,
    pub members: Members,
}

#[derive(Clone, Copy)]
struct Location {
    cell: u32,
    member: u32,
}

/// How points map to cells.
#[derive(Clone, Copy)]
pub(crate) struct CellSize {
    pub(super) width: f32,
    cells_per_unit: f64,
}

impl CellSize {
    /// A cell's number never falls as the coordinate rises, even where it saturates.
    #[inline]
    pub(super) fn coordinates(self, at: [f32; 3]) -> Coordinates {
        const MIDDLE: f64 = (1u32 << 31) as f64;
        at.map(|at| (f64::from(at) * self.cells_per_unit + MIDDLE) as u32)
    }

    /// Which quarter of its cell a point is in, along x and y.
    #[inline]
    pub(super) fn quarter(self, [x, y, _]: [f32; 3]) -> u64 {
        let [x, y, _] = self.coordinates([2.0 * x, 2.0 * y, 0.0]);
        u64::from((y & 1) << 1 | x & 1)
    }
}

pub(super) struct Grid {
    pub size: CellSize,
    /// What a poor width has cost since it was last good, in visits to entities.
    waste: f32,
    cells: Vec<Cell>,
    by_key: FxHashMap<(SpaceId, Coordinates), u32>,
    /// Empty cells, kept for their buffers.
    spare: Vec<u32>,
    /// Every cell that there has been at this width lies within these. They keep a flat world flat.
    low: Coordinates,
    high: Coordinates,
    /// By entity slot.
    locations: Vec<Option<Location>>,
}

impl Grid {
    /// One that takes its width from the first viewers.
    pub(super) fn new() -> Self {
        Self { waste: f32::INFINITY, ..Self::with_width(f32::MAX) }
    }

    fn with_width(width: f32) -> Self {
        Self {
            size: CellSize { width, cells_per_unit: f64::from(width).recip() },
            waste: 0.0,
            cells: vec![Cell::default()],
            by_key: FxHashMap::default(),
            spare: Vec::new(),
            low: [u32::MAX; 3],
            high: [0; 3],
            locations: Vec::new(),
        }
    }

    /// Takes a better width for so many `viewers`, once the present one has cost as much as
    /// filing every entity again. Radii that swing to and fro thus never make a tick much dearer.
    pub(super) fn tune(&mut self, best_width: f32, viewers: usize) {
        let best_width = best_width.clamp(MIN_WIDTH, f32::MAX);
        let misfit = (best_width / self.size.width).max(self.size.width / best_width);
        self.waste =
            if misfit > TOLERANCE { self.waste + viewers as f32 * misfit * misfit } else { 0.0 };
        if self.waste > self.locations.len() as f32 {
            let old = std::mem::replace(self, Self::with_width(best_width));
            for (cell, index) in old.cells.iter().zip(0..) {
                for Member { at, slot } in (0..cell.members.len()).map(|at| cell.members.get(at)) {
                    self.put(slot, (index != UNPLACED).then_some(Place { space: cell.space, at }));
                }
            }
        }
    }

    /// Files an entity at `place`, or nowhere, or moves it there.
    #[inline(always)]
    pub(super) fn put(&mut self, slot: EntitySlot, place: Option<Place>) {
        let key = place.map(|place| (place.space, self.size.coordinates(place.at)));
        let at = place.unwrap_or_default().at;
        if let Some(&Some(Location { cell: index, member })) = self.locations.get(slot as usize) {
            let cell = &mut self.cells[index as usize];
            if key == (index != UNPLACED).then_some((cell.space, cell.coordinates)) {
                return cell.members.set(member as usize, Member { at, slot });
            }
            self.remove(slot);
        }
        let cell = key.map_or(UNPLACED, |key| self.open(key));
        let members = &mut self.cells[cell as usize].members;
        let location = Location { cell, member: members.len() as u32 };
        members.push(Member { at, slot });
        growth::at_least(&mut self.locations, slot as usize + 1)[slot as usize] = Some(location);
    }

    /// Fetches what `put` will read, for three entities that come ever sooner. Each step needs the
    /// one before, and a wait for memory takes longer than a whole `put`.
    #[inline(always)]
    pub(super) fn fetch(&self, wide: Option<Wide>, [far, near, next]: [EntitySlot; 3]) {
        let location = |slot: EntitySlot| self.locations.get(slot as usize);
        if let Some(location) = location(far) {
            prefetch(wide, location);
        }
        if let Some(Some(location)) = location(near) {
            prefetch(wide, self.cell(location.cell));
        }
        if let Some(&Some(Location { cell, member })) = location(next) {
            prefetch_all(wide, &self.cell(cell).members.blocks()[member as usize / LANES]);
        }
    }

    fn open(&mut self, (space, coordinates): (SpaceId, Coordinates)) -> u32 {
        *self.by_key.entry((space, coordinates)).or_insert_with(|| {
            let index = self.spare.pop().unwrap_or_else(|| {
                self.cells.push(Cell::default());
                self.cells.len() as u32 - 1
            });
            let cell = &mut self.cells[index as usize];
            (cell.space, cell.coordinates) = (space, coordinates);
            self.low = from_fn(|axis| self.low[axis].min(coordinates[axis]));
            self.high = from_fn(|axis| self.high[axis].max(coordinates[axis]));
            index
        })
    }

    pub(super) fn remove(&mut self, slot: EntitySlot) {
        let Some(location) = self.locations.get_mut(slot as usize).and_then(Option::take) else {
            return;
        };
        let cell = &mut self.cells[location.cell as usize];
        if let Some(moved) = cell.members.swap_remove(location.member as usize) {
            self.locations[moved.slot as usize] = Some(location);
        }
        if cell.members.len() == 0 && location.cell != UNPLACED {
            self.by_key.remove(&(cell.space, cell.coordinates));
            self.spare.push(location.cell);
        }
    }

    /// Where an entity lies, if it is filed at a position.
    pub(super) fn place_of(&self, slot: EntitySlot) -> Option<Place> {
        let location = self.locations.get(slot as usize)?.filter(|at| at.cell != UNPLACED)?;
        let cell = &self.cells[location.cell as usize];
        Some(Place { space: cell.space, at: cell.members.get(location.member as usize).at })
    }

    #[inline]
    pub(super) fn cell(&self, index: u32) -> &Cell {
        &self.cells[index as usize]
    }

    /// Adds every cell to `found`, that of the entities with no position included.
    pub(super) fn find_all(&self, found: &mut Vec<u32>) {
        found.extend(0..self.cells.len() as u32);
    }

    /// Adds to `found` the occupied cells of the box, in the order that `sort` gives.
    pub(super) fn find(&self, within: &Bounds, found: &mut Vec<u32>) {
        let (low, high) = (self.size.coordinates(within.low), self.size.coordinates(within.high));
        let low: Coordinates = from_fn(|axis| low[axis].max(self.low[axis]));
        let high: Coordinates = from_fn(|axis| high[axis].min(self.high[axis]));
        if (0..3).any(|axis| low[axis] > high[axis]) {
            return;
        }
        let volume: f32 = (0..3).map(|axis| (high[axis] - low[axis]) as f32 + 1.0).product();
        if volume > 27f32.max(self.cells.len() as f32) {
            let is_inside = |cell: &Cell| {
                cell.space == within.space
                    && cell.members.len() > 0
                    && (0..3).all(|axis| (low[axis]..=high[axis]).contains(&cell.coordinates[axis]))
            };
            found.extend((1..self.cells.len() as u32).filter(|&index| is_inside(self.cell(index))));
            return self.sort(found);
        }
        for z in low[2]..=high[2] {
            for y in low[1]..=high[1] {
                let keys = (low[0]..=high[0]).map(|x| (within.space, [x, y, z]));
                found.extend(keys.filter_map(|key| self.by_key.get(&key)));
            }
        }
    }

    /// Orders cells by space, z, y and x, so that no frame depends on how they were found.
    pub(super) fn sort(&self, cells: &mut Vec<u32>) {
        cells.sort_unstable_by_key(|&index| {
            let &Cell { space, coordinates: [x, y, z], .. } = self.cell(index);
            (space, z, y, x)
        });
        cells.dedup();
    }
}
