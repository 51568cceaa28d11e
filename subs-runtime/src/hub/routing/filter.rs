//! Picks out what a viewer sees among its candidates, with no branch on the distance.
//!
//! Marking and keeping are loops of their own. As one, each step would wait on the last.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable, cast_slice_mut};
use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::Probe;
use super::grid::Viewer;
use super::level::{greater, lesser};
use crate::hub::growth;
use crate::hub::interest::distance_squared;
use crate::hub::simd::{Lanes, Wide, compress};

const LANES: usize = 8;
const Z: usize = 2;

/// One value for each of eight candidates; a float is kept as its bits.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Block([u32; LANES]);

/// The candidates of some viewers, as columns, which never shrink.
#[derive(Default)]
pub(super) struct Candidates {
    /// x, y, z, the square of the radius, and the event.
    columns: [Vec<Block>; 5],
    len: usize,
    /// Set in a 2D world, where every z is 0: that column is then neither filled nor read.
    flat: bool,
}

/// Where candidates are seen from: one viewer's point, or the box around several.
#[derive(Clone, Copy)]
pub(super) struct Outlook {
    pub low: [f32; 3],
    pub high: [f32; 3],
    pub radius_squared: f32,
}

/// Makes `column` long enough for `len` values and for a block that is stored after the last.
#[inline]
fn make_room(column: &mut Vec<Block>, len: usize) -> &mut [u32] {
    cast_slice_mut(growth::at_least(column, len / LANES + 2))
}

impl Candidates {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn gather(&mut self, probes: &[Probe], chosen: &[u32], flat: bool) {
        (self.len, self.flat) = (chosen.len(), flat);
        let ([x, y, z, radius, event], len) = (&mut self.columns, chosen.len());
        let (x, y, z) = (
            &mut make_room(x, len)[..len],
            &mut make_room(y, len)[..len],
            &mut make_room(z, len)[..len],
        );
        let (radius, event) =
            (&mut make_room(radius, len)[..len], &mut make_room(event, len)[..len]);
        for (row, &probe) in chosen.iter().enumerate() {
            let probe = &probes[probe as usize];
            (x[row], y[row]) = (probe.place.at[0].to_bits(), probe.place.at[1].to_bits());
            if !flat {
                z[row] = probe.place.at[2].to_bits();
            }
            radius[row] = (probe.radius * probe.radius).to_bits();
            event[row] = probe.event;
        }
        self.pad();
    }

    /// Writes each viewer's events to `out`, one list after another, and each list's end to `ends`.
    pub(super) fn seen_by<'a>(
        &self,
        lanes: Lanes,
        viewers: &[Viewer],
        masks: &mut Vec<u8>,
        out: &'a mut Vec<Block>,
        ends: &mut [usize],
    ) -> &'a mut [u32] {
        let blocks = self.len.div_ceil(LANES);
        let (out, masks) = (
            make_room(out, viewers.len() * self.len),
            growth::at_least(masks, viewers.len() * blocks),
        );
        lanes.run(
            #[inline(always)]
            |wide| {
                for (index, viewer) in viewers.iter().enumerate() {
                    let outlook = Outlook {
                        low: viewer.at,
                        high: viewer.at,
                        radius_squared: viewer.radius_squared,
                    };
                    self.mark::<false>(wide, outlook, &mut masks[index * blocks..][..blocks]);
                }
                let mut used = 0;
                for (index, end) in ends.iter_mut().enumerate() {
                    used =
                        keep(wide, &self.columns[4], &masks[index * blocks..][..blocks], out, used);
                    *end = used;
                }
            },
        );
        out
    }

    /// Writes to `out` the candidates that might be seen from somewhere in the box.
    pub(super) fn narrow(
        &self,
        lanes: Lanes,
        outlook: &Outlook,
        masks: &mut Vec<u8>,
        out: &mut Self,
    ) {
        lanes.run(
            #[inline(always)]
            |wide| {
                let masks = &mut growth::at_least(masks, self.len)[..self.len.div_ceil(LANES)];
                self.mark::<true>(wide, *outlook, masks);
                for (index, (column, narrowed)) in
                    self.columns.iter().zip(&mut out.columns).enumerate()
                {
                    let narrowed = make_room(narrowed, self.len);
                    if !(self.flat && index == Z) {
                        out.len = keep(wide, column, masks, narrowed, 0);
                    }
                }
                out.flat = self.flat;
                out.pad();
            },
        );
    }

    /// A bit for each candidate that is in reach. With `BOX`, it is measured from the nearest point
    /// of the box, which rounds to no farther than from any viewer in it.
    #[inline(always)]
    fn mark<const BOX: bool>(&self, wide: Option<Wide>, outlook: Outlook, masks: &mut [u8]) {
        if self.flat {
            self.mark_in::<BOX, true>(wide, outlook, masks)
        } else {
            self.mark_in::<BOX, false>(wide, outlook, masks)
        }
    }

    #[inline(always)]
    fn mark_in<const BOX: bool, const FLAT: bool>(
        &self,
        wide: Option<Wide>,
        outlook: Outlook,
        masks: &mut [u8],
    ) {
        let ([x, y, z, radius, _], blocks) = (&self.columns, masks.len());
        let (x, y, z, radius) = (&x[..blocks], &y[..blocks], &z[..blocks], &radius[..blocks]);
        for (block, mask) in masks.iter_mut().enumerate() {
            let columns =
                [x[block], y[block], if FLAT { Block::default() } else { z[block] }, radius[block]];
            *mask = match wide {
                Some(simd) => mark_vector::<BOX, FLAT, _>(simd, &outlook, bytemuck::cast(columns)),
                None => mark_scalar::<BOX>(&outlook, bytemuck::cast(columns)),
            };
        }
    }

    /// Puts the lanes after the last candidate out of everyone's reach.
    #[inline(always)]
    fn pad(&mut self) {
        let [.., radius, _] = &mut self.columns;
        make_room(radius, self.len)[self.len..][..LANES].fill((-1.0f32).to_bits());
    }
}

#[inline(always)]
fn mark_scalar<const BOX: bool>(outlook: &Outlook, [x, y, z, radius]: [[f32; LANES]; 4]) -> u8 {
    let mut mask = 0;
    for lane in 0..LANES {
        let at = [x[lane], y[lane], z[lane]];
        let nearest =
            |axis: usize| lesser(greater(at[axis], outlook.low[axis]), outlook.high[axis]);
        let from = if BOX { from_fn(nearest) } else { outlook.low };
        mask |=
            u8::from(distance_squared(at, from) <= lesser(outlook.radius_squared, radius[lane]))
                << lane;
    }
    mask
}

#[inline(always)]
fn mark_vector<const BOX: bool, const FLAT: bool, S: Simd>(
    simd: S,
    outlook: &Outlook,
    [x, y, z, radius]: [[f32; LANES]; 4],
) -> u8 {
    let dx = offset::<BOX, S>(simd, x, outlook.low[0], outlook.high[0]);
    let dy = offset::<BOX, S>(simd, y, outlook.low[1], outlook.high[1]);
    let dz = offset::<BOX, S>(simd, z, outlook.low[2], outlook.high[2]);
    let limit = f32x8::splat(simd, outlook.radius_squared).min(f32x8::simd_from(simd, radius));
    let across = dx * dx + dy * dy;
    (if FLAT { across } else { across + dz * dz }).simd_le(limit).to_bitmask() as u8
}

#[inline(always)]
fn offset<const BOX: bool, S: Simd>(simd: S, at: [f32; LANES], low: f32, high: f32) -> f32x8<S> {
    let (at, low) = (f32x8::simd_from(simd, at), f32x8::splat(simd, low));
    let from = if BOX { at.max(low).min(f32x8::splat(simd, high)) } else { low };
    from - at
}

/// Writes the marked values of `column` to `out` from `count` on, and says where they end.
#[inline(always)]
fn keep(
    wide: Option<Wide>,
    column: &[Block],
    masks: &[u8],
    out: &mut [u32],
    mut count: usize,
) -> usize {
    for (block, &mask) in column.iter().zip(masks) {
        let out = &mut out[count..][..LANES];
        match wide {
            Some(wide) => out.copy_from_slice(&compress(wide, block.0, mask)),
            None => {
                let mut kept = 0;
                for (lane, value) in block.0.into_iter().enumerate() {
                    out[kept] = value;
                    kept += usize::from(mask >> lane & 1);
                }
            }
        }
        count += mask.count_ones() as usize;
    }
    count
}
