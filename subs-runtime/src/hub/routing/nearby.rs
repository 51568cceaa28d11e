//! Finds the near and known events that each session sees.

use super::Routes;
use super::filter::{self, Columns, LANES};
use super::grid::Grid;
use crate::hub::sessions::View;
use crate::hub::simd::Lanes;

/// How many turns ahead a session is worth loading into the cache.
const LOOKAHEAD: usize = 4;

#[derive(Default)]
pub(in crate::hub) struct Nearby {
    grid: Grid,
    columns: Vec<Columns>,
    /// Room for one viewer's list.
    seen: Vec<u32>,
}

impl Nearby {
    /// Calls `visit` with the position and the sorted events of each view that may see any, and
    /// with the position of a view whose turn is soon.
    #[inline]
    pub(in crate::hub) fn search(
        &mut self,
        views: &[View],
        routes: &Routes,
        lanes: Lanes,
        mut visit: impl FnMut(usize, &[u32], usize),
    ) {
        if !routes.has_probes() {
            return;
        }
        self.grid.build(views, &routes.probes);
        let mut upcoming = self.grid.viewers().iter().skip(LOOKAHEAD);
        for (viewers, candidates) in self.grid.cells() {
            if candidates.is_empty() {
                upcoming.nth(viewers.len() - 1);
                continue;
            }
            let candidates = filter::gather(&routes.probes, candidates, &mut self.columns);
            if self.seen.len() < candidates.len() * LANES {
                self.seen.resize(candidates.len() * LANES, 0);
            }
            let seen = &mut self.seen[..];
            for viewer in viewers {
                let mut count = lanes.run(
                    #[inline(always)]
                    |wide| match wide {
                        Some(wide) => filter::vector(wide, viewer, candidates, seen),
                        None => filter::scalar(viewer, candidates, seen),
                    },
                );
                if routes.repeats {
                    count = dedup(&mut seen[..count]);
                }
                visit(
                    viewer.index as usize,
                    &seen[..count],
                    upcoming.next().unwrap_or(viewer).index as usize,
                );
            }
        }
    }
}

/// Closes up the repeats in a sorted list without a branch, and gives its new length.
#[inline(always)]
fn dedup(events: &mut [u32]) -> usize {
    let (mut count, mut previous) = (0, u32::MAX);
    for next in 0..events.len() {
        let event = events[next];
        events[count] = event;
        count += usize::from(event != previous);
        previous = event;
    }
    count
}
