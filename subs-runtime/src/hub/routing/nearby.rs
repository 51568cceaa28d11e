//! Finds the near and known events that each session sees.

use super::Routes;
use super::filter::{self, Columns, LANES};
use super::grid::{Grid, Viewer};
use crate::hub::sessions::View;

#[derive(Default)]
pub(in crate::hub) struct Nearby {
    grid: Grid,
    columns: Vec<Columns>,
    /// Every viewer's list, end to end. It never shrinks, so that it need not be zeroed again.
    events: Vec<u32>,
    /// For each view, the start and end of its list. Empty when the tick has no probes.
    lists: Vec<(usize, usize)>,
}

impl Nearby {
    pub(in crate::hub) fn search(&mut self, views: &[View], routes: &Routes, simd: bool) {
        self.lists.clear();
        if !routes.has_probes() {
            return;
        }
        self.lists.resize(views.len(), (0, 0));
        self.grid.build(views, &routes.probes);

        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = fearless_simd::Level::new().as_avx2().filter(|_| simd) {
            use fearless_simd::Simd;
            return avx2.vectorize(
                #[inline(always)]
                || {
                    self.search_cells(
                        routes,
                        #[inline(always)]
                        |viewer, candidates, out| filter::vector(avx2, viewer, candidates, out),
                    );
                },
            );
        }
        let _ = simd;
        self.search_cells(routes, filter::scalar);
    }

    #[inline(always)]
    fn search_cells(
        &mut self,
        routes: &Routes,
        filter: impl Fn(&Viewer, &[Columns], &mut [u32]) -> usize,
    ) {
        let mut used = 0;
        for (viewers, candidates) in self.grid.cells() {
            let candidates = filter::gather(&routes.probes, candidates, &mut self.columns);
            for viewer in viewers {
                let room = used + candidates.len() * LANES;
                if self.events.len() < room {
                    self.events.resize(room, 0);
                }
                let out = &mut self.events[used..];
                let mut count = filter(viewer, candidates, out);
                if routes.repeats {
                    count = dedup(&mut out[..count]);
                }
                self.lists[viewer.index as usize] = (used, used + count);
                used += count;
            }
        }
    }

    /// What the view at `index` sees.
    #[inline]
    pub(in crate::hub) fn seen_by(&self, index: usize) -> &[u32] {
        self.lists
            .get(index)
            .map_or(&[], |&(start, end)| &self.events[start..end])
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
