//! The test of distance, on eight or sixteen candidates at a time.

use std::array::from_fn;

use bytemuck::cast;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16};

use super::level::{greater, lesser};
use crate::hub::world::distance_squared;
use crate::util::columns::{Block, LANES, load};
use crate::util::simd::Wide;

/// Where candidates are seen from: one viewer's point, or the box around several.
#[derive(Clone, Copy)]
pub(super) struct ViewBounds {
    pub low: [f32; 3],
    pub high: [f32; 3],
    pub radius_squared: f32,
}

impl ViewBounds {
    #[inline(always)]
    pub(super) fn at(point: [f32; 3], radius_squared: f32) -> Self {
        Self { low: point, high: point, radius_squared }
    }
}

/// The columns that the test reads.
pub(super) struct Targets<'a> {
    /// x, y, z and the square of the radius, all of one length, which is even for sixteen lanes.
    columns: [&'a [Block]; 4],
    /// Every z is 0, the viewers' too, and that column is not read.
    flat: bool,
}

impl<'a> Targets<'a> {
    #[inline(always)]
    pub(super) fn new(columns: [&'a [Block]; 4], flat: bool) -> Self {
        Self { columns, flat }
    }

    #[inline(always)]
    pub(super) fn blocks(&self) -> usize {
        self.columns[0].len()
    }

    /// A bit for each candidate that is in reach. With `BOX`, it is measured from the nearest point
    /// of the box, which rounds to no farther than from any viewer in it.
    #[inline(always)]
    pub(super) fn mark<const BOX: bool>(
        &self,
        wide: Option<Wide>,
        bounds: &ViewBounds,
        masks: &mut [u8],
    ) {
        if self.flat {
            self.mark_in::<BOX, true>(wide, bounds, masks);
        } else {
            self.mark_in::<BOX, false>(wide, bounds, masks);
        }
    }

    #[inline(always)]
    fn mark_in<const BOX: bool, const FLAT: bool>(
        &self,
        wide: Option<Wide>,
        bounds: &ViewBounds,
        masks: &mut [u8],
    ) {
        let masks = &mut masks[..self.blocks()];
        match wide {
            Some(Wide { widest: Some(simd), .. }) => {
                for (index, mask) in masks.as_chunks_mut::<2>().0.iter_mut().enumerate() {
                    let columns: [f32x16<_>; 4] = self.load::<FLAT, _, _>(simd, index);
                    *mask = (mark_vector::<BOX, FLAT, _, _>(simd, bounds, columns) as u16)
                        .to_le_bytes();
                }
            }
            Some(Wide { simd, .. }) => {
                for (index, mask) in masks.iter_mut().enumerate() {
                    let columns: [f32x8<_>; 4] = self.load::<FLAT, _, _>(simd, index);
                    *mask = mark_vector::<BOX, FLAT, _, _>(simd, bounds, columns) as u8;
                }
            }
            None => {
                let [x, y, z, radius] = self.columns;
                for (block, mask) in masks.iter_mut().enumerate() {
                    let z = if FLAT { Block::default() } else { z[block] };
                    *mask =
                        mark_scalar::<BOX>(bounds, cast([x[block], y[block], z, radius[block]]));
                }
            }
        }
    }

    /// The vector at `index` of each column.
    #[inline(always)]
    fn load<const FLAT: bool, S: Simd, V: SimdFloat<S, Element = f32>>(
        &self,
        simd: S,
        index: usize,
    ) -> [V; 4] {
        let [x, y, z, radius] = self.columns;
        let z = if FLAT { V::splat(simd, 0.0) } else { load(simd, z, index) };
        [load(simd, x, index), load(simd, y, index), z, load(simd, radius, index)]
    }
}

#[inline(always)]
fn mark_scalar<const BOX: bool>(bounds: &ViewBounds, [x, y, z, radius]: [[f32; LANES]; 4]) -> u8 {
    let mut mask = 0;
    for lane in 0..LANES {
        let at = [x[lane], y[lane], z[lane]];
        let nearest = |axis: usize| lesser(greater(at[axis], bounds.low[axis]), bounds.high[axis]);
        let from = if BOX { from_fn(nearest) } else { bounds.low };
        mask |= u8::from(distance_squared(at, from) <= lesser(bounds.radius_squared, radius[lane]))
            << lane;
    }
    mask
}

#[inline(always)]
fn mark_vector<const BOX: bool, const FLAT: bool, S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    bounds: &ViewBounds,
    [x, y, z, radius]: [V; 4],
) -> u64 {
    let dx = offset::<BOX, S, V>(simd, x, bounds.low[0], bounds.high[0]);
    let dy = offset::<BOX, S, V>(simd, y, bounds.low[1], bounds.high[1]);
    let dz = offset::<BOX, S, V>(simd, z, bounds.low[2], bounds.high[2]);
    let limit = V::splat(simd, bounds.radius_squared).min(radius);
    let across = dx * dx + dy * dy;
    (if FLAT { across } else { across + dz * dz }).simd_le(limit).to_bitmask()
}

#[inline(always)]
fn offset<const BOX: bool, S: Simd, V: SimdFloat<S, Element = f32>>(
    simd: S,
    at: V,
    low: f32,
    high: f32,
) -> V {
    let low = V::splat(simd, low);
    let from = if BOX { at.max(low).min(V::splat(simd, high)) } else { low };
    from - at
}
