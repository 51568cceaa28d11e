//! Viewers with like radii, and the geometry of their cells.
//!
//! A level's cells are a few of its largest radius wide, so a source reaches one or two on each axis.
//! A huge radius makes a level of a few huge cells, and costs the other viewers nothing.
//!
//! Routing relies on one thing only: a cell's number never falls as the coordinate rises.

use std::array::from_fn;

use crate::hub::world::View;
use crate::schema::SpaceId;

/// Each level holds radii up to four times those of the one below.
pub(super) const LEVELS: usize = 128;
/// A dense cell's width. Narrower ones cost more to file in than they save in candidates.
const CELL_RADII: f32 = 3.0;
/// Keeps cell numbers in range for viewers whose radius is 0.
const MIN_CELL_WIDTH: f32 = 1e-6;
/// Sparse cells cost a hash look-up each, so they are this much wider. A crowded one is divided later.
const SPARSE_WIDENING: f32 = 3.0;
/// A level is numbered densely unless that makes more cells than this for each of its viewers.
const MAX_CELLS_PER_VIEWER: f32 = 2.0;

/// A point with an unused fourth lane, which lets the compiler work on all axes at once.
type Axes = [f32; 4];

#[inline(always)]
pub(super) fn axes([x, y, z]: [f32; 3]) -> Axes {
    [x, y, z, 0.0]
}

// Nothing here is NaN, so these are one instruction where `min` and `max` are several.
#[inline(always)]
pub(super) fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The farthest along one axis that a point can be and still count as within `radius`, once the
/// squares have rounded, underflowed or overflowed.
#[inline]
pub(crate) fn reach(radius: f32) -> f32 {
    if radius * radius == f32::INFINITY { f32::INFINITY } else { radius * 1.000_001 + 1e-18 }
}

#[derive(Clone, Copy)]
pub(super) struct Level {
    /// The box around its viewers. It keeps a flat world one cell thick.
    low: Axes,
    high: Axes,
    radius: f32,
    viewers: u32,
    pub space: SpaceId,
    many_spaces: bool,
    cells_per_unit: f32,
    /// Set if its viewers fill their box well enough that every cell in it can have a bucket.
    pub dense: Option<Dense>,
    /// Set if it is sparse and its whole box is one cell of each space, as with small rooms.
    pub is_one_cell: bool,
}

/// How a dense level's cells map to buckets.
#[derive(Clone, Copy)]
pub(super) struct Dense {
    first: u32,
    row: u32,
    layer: u32,
}

impl Dense {
    #[inline(always)]
    pub(super) fn bucket(&self, x: u32, y: u32, z: u32) -> u32 {
        self.first + x + y * self.row + z * self.layer
    }
}

impl Level {
    pub(super) const EMPTY: Self = Self {
        low: [f32::MAX; 4],
        high: [f32::MIN; 4],
        radius: 0.0,
        viewers: 0,
        space: SpaceId::DEFAULT,
        many_spaces: false,
        cells_per_unit: 0.0,
        dense: None,
        is_one_cell: false,
    };

    #[inline]
    pub(super) fn of(radius: f32) -> usize {
        (radius.to_bits() >> 24) as usize % LEVELS
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.viewers == 0
    }

    pub(super) fn is_flat(&self) -> bool {
        self.low[2] == 0.0 && self.high[2] == 0.0
    }

    #[inline(always)]
    pub(super) fn add(&mut self, view: &View) {
        let at = axes(view.at);
        self.low = from_fn(|axis| lesser(self.low[axis], at[axis]));
        self.high = from_fn(|axis| greater(self.high[axis], at[axis]));
        self.radius = greater(self.radius, view.radius);
        self.many_spaces |= (self.viewers > 0) & (self.space != view.space);
        self.space = view.space;
        self.viewers += 1;
    }

    /// Sizes the cells once all viewers are added. A dense level takes the next of the `buckets`.
    pub(super) fn settle(&mut self, buckets: &mut u32) {
        self.cells_per_unit = 1.0 / (CELL_RADII * reach(self.radius)).max(MIN_CELL_WIDTH);
        // Not a number, and so not dense, if the box is too wide for an `f32`.
        let cells: f32 = (0..3)
            .map(|axis| (self.high[axis] - self.low[axis]) * self.cells_per_unit + 1.0)
            .product();
        if !self.many_spaces && cells <= (self.viewers as f32 * MAX_CELLS_PER_VIEWER).min(1e6) {
            let [columns, rows, layers, _] = self.dense_cell(self.high).map(|last| last + 1);
            self.dense = Some(Dense { first: *buckets, row: columns, layer: columns * rows });
            *buckets += columns * rows * layers;
        } else {
            self.cells_per_unit /= SPARSE_WIDENING;
            self.is_one_cell =
                (0..3).all(|axis| (self.high[axis] - self.low[axis]) * self.cells_per_unit <= 1.0);
        }
    }

    /// The corners of the part of the box from which a source might be seen, if any.
    #[inline(always)]
    pub(super) fn reached_by(&self, at: [f32; 3], radius: f32) -> Option<[Axes; 2]> {
        let (at, reach) = (axes(at), reach(lesser(radius, self.radius)));
        let low: Axes = from_fn(|axis| greater(at[axis] - reach, self.low[axis]));
        let high: Axes = from_fn(|axis| lesser(at[axis] + reach, self.high[axis]));
        let outside = (0..4).fold(false, |outside, axis| outside | (low[axis] > high[axis]));
        (!outside).then_some([low, high])
    }

    /// The cell of a point in a dense level's box, counted from its corner.
    #[inline(always)]
    pub(super) fn dense_cell(&self, at: Axes) -> [u32; 4] {
        // Adding this rounds to a whole number in the low bits, with no call to `floor`.
        const ROUND: f32 = (1 << 23) as f32;
        from_fn(|axis| {
            ((at[axis] - self.low[axis]) * self.cells_per_unit + ROUND).to_bits() - ROUND.to_bits()
        })
    }

    /// The cell of any point, counted from the origin, so that one far viewer blurs no other.
    #[inline(always)]
    pub(super) fn sparse_cell(&self, at: Axes) -> [u64; 3] {
        const LIMIT: f64 = (1u64 << 50) as f64;
        const ROUND: f64 = (3u64 << 51) as f64;
        from_fn(|axis| {
            let cell = f64::from(at[axis]) * f64::from(self.cells_per_unit);
            (greater(lesser(cell, LIMIT), -LIMIT) + ROUND).to_bits()
        })
    }
}
