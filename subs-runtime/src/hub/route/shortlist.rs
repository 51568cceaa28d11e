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
    out.clear();
    lanes.run(
        #[inline(always)]
        |_| {
            let is_flat = sources.iter().all(|source| source.place.at[2] == 0.0);
            let (blocks, rest) = views.as_chunks::<LANES>();
            for (block, first) in blocks.iter().zip((0..).step_by(LANES)) {
                let near = if is_flat {
                    near_any::<true>(block, sources)
                } else {
                    near_any::<false>(block, sources)
                };
                if near.iter().fold(false, |any, &near| any | near) {
                    out.extend((0..LANES).filter(|&lane| near[lane]).map(|lane| first + lane));
                }
            }
            out.extend(views.len() - rest.len()..views.len());
        },
    );
}

/// Whether each view's radius reaches its nearest source, in whatever space. `FLAT` leaves z out,
/// which makes no distance longer.
#[inline(always)]
fn near_any<const FLAT: bool>(views: &[View; LANES], sources: &[EventSource]) -> [bool; LANES] {
    let [x, y, z]: [[f32; LANES]; 3] = from_fn(|axis| from_fn(|lane| views[lane].at[axis]));
    let mut nearest = [f32::INFINITY; LANES];
    for source in sources {
        for lane in 0..LANES {
            let ([a, b, _], at) = (source.place.at, [x[lane], y[lane], z[lane]]);
            let distance = if FLAT {
                (at[0] - a) * (at[0] - a) + (at[1] - b) * (at[1] - b)
            } else {
                distance_squared(at, source.place.at)
            };
            nearest[lane] = lesser(nearest[lane], distance);
        }
    }
    from_fn(|lane| nearest[lane] <= views[lane].radius * views[lane].radius)
}
