//! Sorts viewers and probes into cells, anew each tick.
//!
//! Viewers with like radii form a level, whose cells are twice its largest radius wide. A probe is
//! filed in every cell of a level from which it might be seen: about two along each axis. So a huge
//! radius makes a level of a few huge cells, and costs the other viewers nothing.

use rustc_hash::FxHashMap;

use super::Probe;
use super::buckets::Buckets;
use crate::hub::sessions::View;
use crate::schema::SpaceId;

/// Each level holds radii up to four times those of the one below.
const LEVELS: usize = 128;
/// Keeps cell numbers in range for viewers whose radius is 0.
const MIN_CELL_WIDTH: f64 = 1e-6;
/// A cell's number wraps at this many bits. Cells that collide only share their candidates.
const AXIS_BITS: u32 = 19;

#[derive(Clone, Copy, Default)]
pub(super) struct Viewer {
    pub at: [f32; 3],
    pub radius_squared: f32,
    /// The position of its view.
    pub index: u32,
}

#[derive(Clone, Copy)]
struct Level {
    radius: f32,
    /// The box around its viewers. It keeps a flat world one cell thick.
    low: [f32; 3],
    high: [f32; 3],
    cells_per_unit: f64,
}

impl Level {
    const EMPTY: Self = Self {
        radius: -1.0,
        low: [f32::MAX; 3],
        high: [f32::MIN; 3],
        cells_per_unit: 0.0,
    };

    #[inline]
    fn of(radius: f32) -> usize {
        (radius.to_bits() >> 24) as usize % LEVELS
    }

    /// The number of the cell that holds a coordinate. It never falls as the coordinate rises,
    /// which is all that routing relies on.
    #[inline]
    fn cell(&self, coordinate: f32) -> u64 {
        const LIMIT: f64 = (1u64 << 50) as f64;
        // Adding this rounds to a whole number in the low bits, with no call to `floor`.
        const ROUND: f64 = (3u64 << 51) as f64;
        (greater(
            lesser(f64::from(coordinate) * self.cells_per_unit, LIMIT),
            -LIMIT,
        ) + ROUND)
            .to_bits()
    }
}

// Nothing here is NaN, so these are one instruction where `min` and `max` are several.
#[inline(always)]
fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The farthest along one axis that a point can be and still count as within `radius`, once the
/// squares have rounded, underflowed or overflowed.
#[inline]
fn reach(radius: f32) -> f32 {
    if radius * radius == f32::INFINITY {
        f32::INFINITY
    } else {
        radius * 1.000_001 + 1e-18
    }
}

#[derive(Default)]
struct Cells(FxHashMap<(SpaceId, u64), u32>);

impl Cells {
    /// The cell's position in the buckets. With `OPEN`, a cell that has none is given one.
    #[inline(always)]
    fn find<const OPEN: bool>(
        &mut self,
        space: SpaceId,
        level: usize,
        cell: [u64; 3],
    ) -> Option<u32> {
        let pack = |packed: u64, axis: &u64| packed << AXIS_BITS | axis & ((1 << AXIS_BITS) - 1);
        let key = (space, cell.iter().fold(level as u64, pack));
        if OPEN {
            let next = self.0.len() as u32;
            Some(*self.0.entry(key).or_insert(next))
        } else {
            self.0.get(&key).copied()
        }
    }
}

pub(super) struct Grid {
    levels: Box<[Level; LEVELS]>,
    occupied_levels: Vec<usize>,
    cells: Cells,
    viewers: Buckets<Viewer>,
    /// Positions of probes, which stay in the order of their events.
    candidates: Buckets<u32>,
}

impl Default for Grid {
    fn default() -> Self {
        Self {
            levels: Box::new([Level::EMPTY; LEVELS]),
            occupied_levels: Vec::new(),
            cells: Cells::default(),
            viewers: Buckets::default(),
            candidates: Buckets::default(),
        }
    }
}

impl Grid {
    pub(super) fn build(&mut self, views: &[View], probes: &[Probe]) {
        self.cells.0.clear();
        self.viewers.clear();
        self.candidates.clear();
        self.measure(views);
        // Only a cell with both matters, so the side with fewer opens them and the other looks.
        if probes.len() * 4 < views.len() {
            self.file_probes::<true>(probes);
            self.file_viewers::<false>(views);
        } else {
            self.file_viewers::<true>(views);
            self.file_probes::<false>(probes);
        }
        self.viewers.sort(self.cells.0.len());
        self.candidates.sort(self.cells.0.len());
    }

    /// Each cell's viewers, and the probes that they might see.
    pub(super) fn cells(&self) -> impl Iterator<Item = (&[Viewer], &[u32])> {
        (0..self.cells.0.len())
            .map(|cell| (self.viewers.get(cell), self.candidates.get(cell)))
            .filter(|(viewers, candidates)| !viewers.is_empty() && !candidates.is_empty())
    }

    fn measure(&mut self, views: &[View]) {
        for level in self.occupied_levels.drain(..) {
            self.levels[level] = Level::EMPTY;
        }
        for View { interest, .. } in views.iter().filter(|view| view.interest.has_viewpoint()) {
            let level = &mut self.levels[Level::of(interest.radius)];
            if level.radius < 0.0 {
                self.occupied_levels.push(Level::of(interest.radius));
            }
            level.radius = greater(level.radius, interest.radius);
            for axis in 0..3 {
                level.low[axis] = lesser(level.low[axis], interest.viewpoint.at[axis]);
                level.high[axis] = greater(level.high[axis], interest.viewpoint.at[axis]);
            }
        }
        for &level in &self.occupied_levels {
            let level = &mut self.levels[level];
            level.cells_per_unit = 1.0 / (2.0 * f64::from(reach(level.radius))).max(MIN_CELL_WIDTH);
        }
    }

    fn file_viewers<const OPEN: bool>(&mut self, views: &[View]) {
        for (View { interest, .. }, index) in views.iter().zip(0..) {
            if !interest.has_viewpoint() {
                continue;
            }
            let (place, radius) = (interest.viewpoint, interest.radius);
            let level = Level::of(radius);
            let cell = place
                .at
                .map(|coordinate| self.levels[level].cell(coordinate));
            if let Some(cell) = self.cells.find::<OPEN>(place.space, level, cell) {
                self.viewers.push(
                    cell,
                    Viewer {
                        at: place.at,
                        radius_squared: radius * radius,
                        index,
                    },
                );
            }
        }
    }

    fn file_probes<const OPEN: bool>(&mut self, probes: &[Probe]) {
        for &number in &self.occupied_levels {
            let level = self.levels[number];
            for (probe, index) in probes.iter().zip(0..) {
                let (at, reach) = (probe.place.at, reach(lesser(probe.radius, level.radius)));
                let low = [0, 1, 2].map(|axis| greater(at[axis] - reach, level.low[axis]));
                let high = [0, 1, 2].map(|axis| lesser(at[axis] + reach, level.high[axis]));
                if (low[0] > high[0]) | (low[1] > high[1]) | (low[2] > high[2]) {
                    continue;
                }
                let (low, high) = (low.map(|x| level.cell(x)), high.map(|x| level.cell(x)));
                for z in low[2]..high[2] + 1 {
                    for y in low[1]..high[1] + 1 {
                        for x in low[0]..high[0] + 1 {
                            if let Some(cell) =
                                self.cells
                                    .find::<OPEN>(probe.place.space, number, [x, y, z])
                            {
                                self.candidates.push(cell, index);
                            }
                        }
                    }
                }
            }
        }
    }
}
