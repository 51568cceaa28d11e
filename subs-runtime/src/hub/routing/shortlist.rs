//! In a tick with few events most views see none. This rules those out sooner than the grid would.

use std::array::from_fn;

use super::Probe;
use super::level::lesser;
use super::mark::LANES;
use crate::hub::interest::distance_squared;
use crate::hub::simd::Lanes;
use crate::hub::view::View;

/// With more probes than this, filing a view in the grid is quicker than measuring to them all.
pub(super) const FEW_PROBES: usize = 32;

/// Writes to `out` the positions of some `views`, among them all that see any of the `probes`.
pub(super) fn shortlist(lanes: Lanes, views: &[View], probes: &[Probe], out: &mut Vec<usize>) {
    let (blocks, rest) = views.as_chunks::<LANES>();
    out.clear();
    lanes.run(
        #[inline(always)]
        |_| {
            for (block, first) in blocks.iter().zip((0..).step_by(LANES)) {
                let near = near_any(block, probes);
                if near.iter().fold(false, |any, &near| any | near) {
                    out.extend((0..LANES).filter(|&lane| near[lane]).map(|lane| first + lane));
                }
            }
        },
    );
    out.extend(views.len() - rest.len()..views.len());
}

/// Whether each view's radius reaches its nearest probe, in whatever space.
#[inline(always)]
fn near_any(views: &[View; LANES], probes: &[Probe]) -> [bool; LANES] {
    let [x, y, z]: [[f32; LANES]; 3] = from_fn(|axis| from_fn(|lane| views[lane].at[axis]));
    let mut nearest = [f32::INFINITY; LANES];
    for probe in probes {
        for lane in 0..LANES {
            let distance = distance_squared([x[lane], y[lane], z[lane]], probe.place.at);
            nearest[lane] = lesser(nearest[lane], distance);
        }
    }
    from_fn(|lane| nearest[lane] <= views[lane].radius * views[lane].radius)
}
