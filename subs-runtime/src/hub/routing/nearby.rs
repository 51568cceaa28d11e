//! Finds the near and known events that each session sees.

use std::array::from_fn;

use super::Routes;
use super::filter::Candidates;
use super::grid::{Grid, Viewer};
use super::level::{greater, lesser};
use super::mark::{Block, Outlook};
use super::shortlist::{FEW_PROBES, shortlist};
use crate::hub::simd::Lanes;
use crate::hub::view::View;

/// A crowd this large is halved, since narrowing its candidates twice costs less than it saves.
const CROWD: usize = 36;
/// So few candidates are quicker to test than to narrow.
const FEW_CANDIDATES: usize = 64;
const MAX_HALVINGS: usize = 10;
/// Viewers are filtered in batches, so that serving one never waits for its own list. A batch
/// tests about this many candidates in all, which keeps its lists in the nearest cache.
const BATCH_EVENTS: usize = 4096;

/// What some neighbouring viewers see.
pub(in crate::hub) struct Sightings<'a> {
    viewers: &'a [Viewer],
    /// Each viewer's events, end to end.
    events: &'a [u32],
    ends: &'a [usize],
}

impl Sightings<'_> {
    /// The position of each view, and the sorted events that it sees.
    #[inline(always)]
    pub(in crate::hub) fn iter(&self) -> impl Iterator<Item = (usize, &[u32])> {
        let mut start = 0;
        self.viewers.iter().zip(self.ends).map(move |(viewer, &end)| {
            (viewer.index as usize, &self.events[std::mem::replace(&mut start, end)..end])
        })
    }
}

#[derive(Default)]
pub(in crate::hub) struct Nearby {
    grid: Grid,
    shortlist: Vec<usize>,
    /// A cell's candidates, then those of each half of its crowd in turn, and so on.
    candidates: [Candidates; MAX_HALVINGS + 1],
    masks: Vec<u8>,
    seen: Vec<Block>,
}

struct Search<'a> {
    lanes: Lanes,
    repeats: bool,
    masks: &'a mut Vec<u8>,
    seen: &'a mut Vec<Block>,
    ends: [usize; CROWD],
    serve: &'a mut dyn FnMut(Sightings<'_>),
}

impl Nearby {
    /// Serves each view that has candidates, neighbours one after another.
    pub(in crate::hub) fn search(
        &mut self,
        views: &[View],
        routes: &Routes,
        lanes: Lanes,
        serve: &mut dyn FnMut(Sightings<'_>),
    ) {
        if !routes.has_probes() {
            return;
        }
        let probes = &routes.probes[..];
        if probes.len() <= FEW_PROBES {
            shortlist(lanes, views, probes, &mut self.shortlist);
            self.grid.build(self.shortlist.iter().map(|&index| (index, &views[index])), probes);
        } else {
            self.grid.build(views.iter().enumerate(), probes);
        }
        let mut search = Search {
            lanes,
            repeats: routes.repeats,
            masks: &mut self.masks,
            seen: &mut self.seen,
            ends: [0; CROWD],
            serve,
        };
        let flat = !routes.has_depth && self.grid.is_flat();
        self.grid.for_each_cell(|viewers, chosen| {
            let [candidates, spare @ ..] = &mut self.candidates;
            candidates.gather(probes, chosen, flat);
            search.divide(viewers, None, candidates, spare);
        });
    }
}

impl Search<'_> {
    fn divide(
        &mut self,
        viewers: &mut [Viewer],
        outlook: Option<Outlook>,
        candidates: &Candidates,
        spare: &mut [Candidates],
    ) {
        if let [narrowed, spare @ ..] = spare
            && viewers.len() >= CROWD
            && candidates.len() > FEW_CANDIDATES
            && let Some(halves) = halve(outlook.unwrap_or_else(|| outlook_of(viewers)), viewers)
        {
            for half in halves {
                let outlook = outlook_of(half);
                candidates.narrow(self.lanes, &outlook, self.masks, narrowed);
                self.divide(half, Some(outlook), narrowed, spare);
            }
            return;
        }
        for viewers in viewers.chunks((BATCH_EVENTS / candidates.len().max(1)).clamp(1, CROWD)) {
            let ends = &mut self.ends[..viewers.len()];
            let events = candidates.seen_by(self.lanes, viewers, self.masks, self.seen, ends);
            if self.repeats {
                dedup(events, ends);
            }
            (self.serve)(Sightings { viewers, events, ends });
        }
    }
}

fn outlook_of(viewers: &[Viewer]) -> Outlook {
    let (mut low, mut high) = ([f32::MAX; 4], [f32::MIN; 4]);
    for &Viewer { at: [x, y, z], radius_squared, .. } in viewers {
        let lanes = [x, y, z, radius_squared];
        low = from_fn(|lane| lesser(low[lane], lanes[lane]));
        high = from_fn(|lane| greater(high[lane], lanes[lane]));
    }
    Outlook {
        low: from_fn(|axis| low[axis]),
        high: from_fn(|axis| high[axis]),
        radius_squared: high[3],
    }
}

/// Parts `viewers` across the longest side of their box, unless they all see much the same.
fn halve(outlook: Outlook, viewers: &mut [Viewer]) -> Option<[&mut [Viewer]; 2]> {
    let side = |axis: usize| outlook.high[axis] - outlook.low[axis];
    let axis = (0..3).max_by(|&a, &b| side(a).total_cmp(&side(b)))?;
    if side(axis) * side(axis) * 16.0 <= outlook.radius_squared {
        return None;
    }
    let middle = outlook.low[axis].midpoint(outlook.high[axis]);
    let mut below = 0;
    for next in 0..viewers.len() {
        let is_below = viewers[next].at[axis] < middle;
        viewers.swap(below, next);
        below += usize::from(is_below);
    }
    (below > 0).then(|| viewers.split_at_mut(below).into())
}

/// Closes up the repeats in sorted lists that lie end to end, without a branch on them.
fn dedup(events: &mut [u32], ends: &mut [usize]) {
    let (mut start, mut kept) = (0, 0);
    for end in ends {
        let mut previous = u32::MAX;
        for next in std::mem::replace(&mut start, *end)..*end {
            let event = events[next];
            events[kept] = event;
            kept += usize::from(event != previous);
            previous = event;
        }
        *end = kept;
    }
}
