//! In a tick with few events most views see none. This rules those out sooner than the grid would.

use std::array::from_fn;

use super::level::lesser;
use super::routes::EventSource;
use crate::hub::world::{View, distance_squared};
use crate::util::columns::LANES;
use crate::util::simd::Lanes;

/// With more sources than this, filing a view in the grid is quicker than measuring to them all.
pub(super) const FEW_SOURCES: usize = 32;

/// Writes to `out` the positions of some `views`, among them all that see any of the `sources`.
pub(super) fn shortlist(
    lanes: Lanes,
    views: &[View],
    sources: &[EventSource],
    out: &mut Vec<usize>,
) {
    let (blocks, rest) = views.as_chunks::<LANES>();
    out.clear();
    lanes.run(
        #[inline(always)]
        |_| {
            for (block, first) in blocks.iter().zip((0..).step_by(LANES)) {
                let near = near_any(block, sources);
                if near.iter().fold(false, |any, &near| any | near) {
                    out.extend((0..LANES).filter(|&lane| near[lane]).map(|lane| first + lane));
                }
            }
        },
    );
    out.extend(views.len() - rest.len()..views.len());
}

/// Whether each view's radius reaches its nearest source, in whatever space.
#[inline(always)]
fn near_any(views: &[View; LANES], sources: &[EventSource]) -> [bool; LANES] {
    let [x, y, z]: [[f32; LANES]; 3] = from_fn(|axis| from_fn(|lane| views[lane].at[axis]));
    let mut nearest = [f32::INFINITY; LANES];
    for source in sources {
        for lane in 0..LANES {
            let distance = distance_squared([x[lane], y[lane], z[lane]], source.place.at);
            nearest[lane] = lesser(nearest[lane], distance);
        }
    }
    from_fn(|lane| nearest[lane] <= views[lane].radius * views[lane].radius)
}
