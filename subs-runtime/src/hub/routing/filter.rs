//! Picks out what one viewer sees among its cell's candidates, with no branch on the distance.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};

use super::Probe;
use super::grid::Viewer;
use crate::hub::interest::distance_squared;

pub(super) const LANES: usize = 8;

/// Eight candidates as columns.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Columns {
    x: [f32; LANES],
    y: [f32; LANES],
    z: [f32; LANES],
    /// Negative in a lane that holds no candidate.
    radius_squared: [f32; LANES],
    event: [u32; LANES],
}

/// Lays out one cell's candidates at the start of `columns`, once for all its viewers.
#[inline(always)]
pub(super) fn gather<'a>(
    probes: &[Probe],
    candidates: &[u32],
    columns: &'a mut Vec<Columns>,
) -> &'a [Columns] {
    let len = candidates.len().div_ceil(LANES);
    if columns.len() < len {
        columns.resize(len, Columns::default());
    }
    for (candidates, columns) in candidates.chunks(LANES).zip(columns.iter_mut()) {
        columns.radius_squared = [-1.0; LANES];
        for (lane, &candidate) in (0..LANES).zip(candidates) {
            let probe = &probes[candidate as usize];
            [columns.x[lane], columns.y[lane], columns.z[lane]] = probe.place.at;
            columns.radius_squared[lane] = probe.radius * probe.radius;
            columns.event[lane] = probe.event;
        }
    }
    &columns[..len]
}

/// Writes the events that `viewer` sees to the start of `out`, which has room for every lane, and
/// says how many they are.
#[inline(always)]
pub(super) fn scalar(viewer: &Viewer, candidates: &[Columns], out: &mut [u32]) -> usize {
    let mut count = 0;
    for columns in candidates {
        let seen: [bool; LANES] = std::array::from_fn(|lane| {
            let distance = distance_squared(
                [columns.x[lane], columns.y[lane], columns.z[lane]],
                viewer.at,
            );
            (distance <= viewer.radius_squared) & (distance <= columns.radius_squared[lane])
        });
        for (event, seen) in columns.event.into_iter().zip(seen) {
            out[count] = event;
            count += usize::from(seen);
        }
    }
    count
}

/// As [`scalar`], eight lanes at a time.
#[inline(always)]
pub(super) fn vector<S: Simd>(
    simd: S,
    viewer: &Viewer,
    candidates: &[Columns],
    out: &mut [u32],
) -> usize {
    let (x, y, z) = (
        f32x8::splat(simd, viewer.at[0]),
        f32x8::splat(simd, viewer.at[1]),
        f32x8::splat(simd, viewer.at[2]),
    );
    let radius_squared = f32x8::splat(simd, viewer.radius_squared);
    let mut count = 0;
    for columns in candidates {
        let dx = f32x8::simd_from(simd, columns.x) - x;
        let dy = f32x8::simd_from(simd, columns.y) - y;
        let dz = f32x8::simd_from(simd, columns.z) - z;
        let limit = radius_squared.min(f32x8::simd_from(simd, columns.radius_squared));
        let seen = (dx * dx + dy * dy + dz * dz).simd_le(limit);
        let events = simd.compress_u32x8(u32x8::simd_from(simd, columns.event), seen);
        events.store_slice(&mut out[count..count + LANES]);
        count += seen.to_bitmask().count_ones() as usize;
    }
    count
}
