//! Sorts viewers and sources into cells, anew each tick. A source is filed in every cell of every
//! level from which it might be seen, so each cell's candidates stay in the order of events.

use rustc_hash::FxHashMap;

use super::buckets::Buckets;
use super::cells::{Cells, Viewer};
use super::level::{Dense, LEVELS, Level, axes};
use super::routes::EventSource;
use crate::hub::world::View;
use crate::schema::SpaceId;
use crate::util::threads::join;

/// A sparse cell's number wraps at this many bits. Cells that collide only share their candidates.
const AXIS_BITS: u32 = 19;

/// Gives buckets to the occupied cells of levels that are not dense.
#[derive(Default)]
struct SparseCells {
    buckets: FxHashMap<(SpaceId, u64), u32>,
    /// The first bucket after those of the dense levels.
    first: u32,
}

impl SparseCells {
    /// The cell's bucket. With `OPEN`, a cell that has none is given one.
    #[inline(always)]
    fn find<const OPEN: bool>(
        &mut self,
        space: SpaceId,
        level: usize,
        cell: [u64; 3],
    ) -> Option<u32> {
        let pack = |packed: u64, axis: &u64| packed << AXIS_BITS | axis & ((1 << AXIS_BITS) - 1);
        let key = (space, cell.iter().fold(level as u64, pack));
        if OPEN {
            let next = self.end() as u32;
            Some(*self.buckets.entry(key).or_insert(next))
        } else {
            self.buckets.get(&key).copied()
        }
    }

    fn file<const OPEN: bool>(
        &mut self,
        level: &Level,
        number: usize,
        sources: &[EventSource],
        candidates: &mut Buckets<u32>,
    ) {
        for (&EventSource { place, radius, .. }, index) in sources.iter().zip(0..) {
            let Some([low, high]) = level.reached_by(place.at, radius) else {
                continue;
            };
            if level.is_one_cell {
                if let Some(bucket) = self.find::<OPEN>(place.space, number, [0; 3]) {
                    candidates.push(bucket, index);
                }
                continue;
            }
            let (low, high) = (level.sparse_cell(low), level.sparse_cell(high));
            for z in low[2]..high[2] + 1 {
                for y in low[1]..high[1] + 1 {
                    for x in low[0]..high[0] + 1 {
                        if let Some(bucket) = self.find::<OPEN>(place.space, number, [x, y, z]) {
                            candidates.push(bucket, index);
                        }
                    }
                }
            }
        }
    }

    fn end(&self) -> usize {
        self.first as usize + self.buckets.len()
    }
}

pub(super) struct Grid {
    levels: Box<[Level; LEVELS]>,
    occupied_levels: Vec<usize>,
    sparse: SparseCells,
    viewers: Buckets<Viewer>,
    /// Positions of sources.
    candidates: Buckets<u32>,
}

impl Default for Grid {
    fn default() -> Self {
        Self {
            levels: Box::new([Level::EMPTY; LEVELS]),
            occupied_levels: Vec::new(),
            sparse: SparseCells::default(),
            viewers: Buckets::default(),
            candidates: Buckets::default(),
        }
    }
}

impl Grid {
    /// Each of the `views` comes with its position.
    pub(super) fn build<'a>(
        &mut self,
        views: impl ExactSizeIterator<Item = (usize, &'a View)> + Clone + Send,
        sources: &[EventSource],
        is_parallel: bool,
    ) {
        let few_sources = sources.len() * 4 < views.len();
        let views = views.filter(|(_, view)| view.has_viewpoint());
        self.clear();
        self.measure(views.clone().map(|(_, view)| view));
        let Self { levels, occupied_levels, sparse, viewers, candidates } = self;
        let levels = Levels { all: levels, occupied: occupied_levels };
        // Only a cell with both matters, so the side with fewer opens them and the other looks.
        if few_sources {
            levels.file_sources::<true>(sources, sparse, candidates);
            levels.file_viewers::<false>(views, sparse, candidates, viewers);
        } else if is_parallel && levels.are_dense() {
            let mut other = SparseCells { first: sparse.first, ..SparseCells::default() };
            join(
                || levels.file_sources::<false>(sources, sparse, candidates),
                || levels.file_viewers::<true>(views, &mut other, &Buckets::default(), viewers),
            );
        } else {
            levels.file_viewers::<true>(views, sparse, candidates, viewers);
            levels.file_sources::<false>(sources, sparse, candidates);
        }
    }

    pub(super) fn clear(&mut self) {
        self.viewers.clear();
        self.candidates.clear();
    }

    /// `has_depth` says whether some source's z is not 0.
    pub(super) fn cells(&mut self, has_depth: bool) -> Cells<'_> {
        let is_flat = self.occupied_levels.iter().all(|&number| self.levels[number].is_flat());
        Cells::new(&mut self.viewers, &self.candidates, is_flat && !has_depth)
    }

    #[inline(never)]
    fn measure<'a>(&mut self, views: impl Iterator<Item = &'a View>) {
        for number in self.occupied_levels.drain(..) {
            self.levels[number] = Level::EMPTY;
        }
        // Viewers mostly share a level, and a local copy of it can stay in registers.
        let (mut number, mut level) = (0, Level::EMPTY);
        for view in views {
            if number != Level::of(view.radius) {
                self.levels[number] = level;
                number = Level::of(view.radius);
                level = self.levels[number];
            }
            level.add(view);
        }
        self.levels[number] = level;

        self.sparse.buckets.clear();
        self.sparse.first = 0;
        for (number, level) in
            self.levels.iter_mut().enumerate().filter(|(_, level)| !level.is_empty())
        {
            level.settle(&mut self.sparse.first);
            self.occupied_levels.push(number);
        }
    }
}

/// The levels, once they are measured.
struct Levels<'a> {
    all: &'a [Level; LEVELS],
    occupied: &'a [usize],
}

impl Levels<'_> {
    fn are_dense(&self) -> bool {
        self.occupied.iter().all(|&number| self.all[number].dense.is_some())
    }

    /// Without `OPEN`, it leaves out the views that have no `candidates`.
    #[inline(never)]
    fn file_viewers<'a, const OPEN: bool>(
        &self,
        views: impl Iterator<Item = (usize, &'a View)>,
        sparse: &mut SparseCells,
        candidates: &Buckets<u32>,
        viewers: &mut Buckets<Viewer>,
    ) {
        for (index, view) in views {
            let (number, at) = (Level::of(view.radius), axes(view.at));
            let level = &self.all[number];
            let bucket = match &level.dense {
                Some(dense) => {
                    let [x, y, z, _] = level.dense_cell(at);
                    Some(dense.bucket(x, y, z))
                        .filter(|&bucket| OPEN || !candidates.get(bucket as usize).is_empty())
                }
                None if level.is_one_cell => sparse.find::<OPEN>(view.space, number, [0; 3]),
                None => sparse.find::<OPEN>(view.space, number, level.sparse_cell(at)),
            };
            if let Some(bucket) = bucket {
                let (radius_squared, index) = (view.radius * view.radius, index as u32);
                viewers.push(bucket, Viewer { at: view.at, radius_squared, index });
            }
        }
        viewers.sort(sparse.end());
    }

    #[inline(never)]
    fn file_sources<const OPEN: bool>(
        &self,
        sources: &[EventSource],
        sparse: &mut SparseCells,
        candidates: &mut Buckets<u32>,
    ) {
        for &number in self.occupied {
            let level = self.all[number];
            match level.dense {
                Some(dense) => file_densely(&level, dense, sources, candidates),
                None => sparse.file::<OPEN>(&level, number, sources, candidates),
            }
        }
        candidates.sort(sparse.end());
    }
}

fn file_densely(
    level: &Level,
    dense: Dense,
    sources: &[EventSource],
    candidates: &mut Buckets<u32>,
) {
    for (&EventSource { place, radius, .. }, index) in sources.iter().zip(0..) {
        let Some([low, high]) =
            level.reached_by(place.at, radius).filter(|_| place.space == level.space)
        else {
            continue;
        };
        let (low, high) = (level.dense_cell(low), level.dense_cell(high));
        let [columns, rows, layers] = [0, 1, 2].map(|axis| high[axis] - low[axis] + 1);
        // At most two rows in all, as in a flat world with either y or z up.
        if (columns <= 2) & (rows + layers <= 3) {
            let firsts =
                [dense.bucket(low[0], low[1], low[2]), dense.bucket(low[0], high[1], high[2])];
            candidates.push_square(firsts, columns, rows + layers - 1, index);
            continue;
        }
        for z in low[2]..=high[2] {
            for y in low[1]..=high[1] {
                (low[0]..=high[0]).for_each(|x| candidates.push(dense.bucket(x, y, z), index));
            }
        }
    }
}
