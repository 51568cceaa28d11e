//! Sessions in a hash grid of `D` dimensions: the index that a game would write for itself.

use crate::workload::World;
use rustc_hash::FxHashMap;

/// A layer with no more sessions than this is one list: scanning it beats hashing cells.
const FEW_SESSIONS: usize = 32;
/// Keeps rounding from hiding a cell at the rim of a search.
const MARGIN: f32 = 1.001;

pub struct SessionGrid<const D: usize> {
    /// For each space, a layer for each power of two of view radius, so that a few huge radii do not
    /// widen every search.
    spaces: Vec<Vec<Layer>>,
    cells: Vec<Vec<Viewpoint<D>>>,
    seats: Vec<Seat>,
}

#[derive(Default)]
struct Layer {
    class: i32,
    sessions: usize,
    largest_radius: f32,
    cells_per_unit: f32,
    cells: FxHashMap<u64, u32>,
}

#[derive(Clone, Copy)]
pub struct Viewpoint<const D: usize> {
    at: [f32; D],
    radius_squared: f32,
    session: u32,
}

/// Where a session is filed, so that a move within its cell needs no look-up.
#[derive(Clone, Copy, Default)]
struct Seat {
    key: u64,
    cells_per_unit: f32,
    cell: u32,
    index: u32,
    space: u16,
    layer: u16,
}

impl<const D: usize> Viewpoint<D> {
    #[inline]
    pub fn session(&self) -> usize {
        self.session as usize
    }

    #[inline]
    pub fn sees(&self, point: [f32; D]) -> bool {
        self.distance_squared(point) <= self.radius_squared
    }

    #[inline]
    fn distance_squared(&self, point: [f32; D]) -> f32 {
        (0..D).map(|axis| point[axis] - self.at[axis]).map(|delta| delta * delta).sum()
    }
}

impl<const D: usize> SessionGrid<D> {
    /// Cells are `cell_radii` view radii wide.
    pub fn new(world: &World, cell_radii: f32) -> Self {
        let mut grid = Self { spaces: Vec::new(), cells: Vec::new(), seats: Vec::new() };
        for viewer in &world.viewers {
            let space = viewer.space as usize;
            grid.spaces.resize_with(grid.spaces.len().max(space + 1), Vec::new);
            let (layers, class) = (&mut grid.spaces[space], viewer.radius.log2().ceil() as i32);
            let layer = layers.iter().position(|layer| layer.class == class).unwrap_or_else(|| {
                layers.push(Layer { class, ..Layer::default() });
                layers.len() - 1
            });
            layers[layer].sessions += 1;
            layers[layer].largest_radius = layers[layer].largest_radius.max(viewer.radius);
            grid.seats.push(Seat { space: space as u16, layer: layer as u16, ..Seat::default() });
        }
        for layer in grid.spaces.iter_mut().flatten().filter(|layer| layer.sessions > FEW_SESSIONS)
        {
            layer.cells_per_unit = 1.0 / (cell_radii * layer.largest_radius);
        }
        for (session, (viewer, &at)) in
            (0..).zip(world.viewers.iter().zip(&world.scene(0).viewpoints))
        {
            grid.file(Viewpoint {
                at: axes(at),
                radius_squared: viewer.radius * viewer.radius,
                session,
            });
        }
        grid
    }

    pub fn move_all(&mut self, viewpoints: &[[f32; 3]]) {
        for (session, &at) in viewpoints.iter().enumerate() {
            let (seat, at) = (self.seats[session], axes(at));
            let cell = &mut self.cells[seat.cell as usize];
            if key(cell_of(at, 0.0, seat.cells_per_unit)) == seat.key {
                cell[seat.index as usize].at = at;
                continue;
            }
            let viewpoint = cell.swap_remove(seat.index as usize);
            if let Some(moved) = cell.get(seat.index as usize) {
                self.seats[moved.session()].index = seat.index;
            }
            self.file(Viewpoint { at, ..viewpoint });
        }
    }

    fn file(&mut self, viewpoint: Viewpoint<D>) {
        let seat = &mut self.seats[viewpoint.session()];
        let layer = &mut self.spaces[seat.space as usize][seat.layer as usize];
        seat.cells_per_unit = layer.cells_per_unit;
        seat.key = key(cell_of(viewpoint.at, 0.0, layer.cells_per_unit));
        seat.cell = *layer.cells.entry(seat.key).or_insert_with(|| {
            self.cells.push(Vec::new());
            self.cells.len() as u32 - 1
        });
        let cell = &mut self.cells[seat.cell as usize];
        seat.index = cell.len() as u32;
        cell.push(viewpoint);
    }

    /// Visits the sessions that see `point`.
    #[inline]
    pub fn viewers_of(&self, space: usize, point: [f32; D], mut visit: impl FnMut(&Viewpoint<D>)) {
        self.candidates(space, point, f32::INFINITY, |viewer| {
            if viewer.sees(point) {
                visit(viewer);
            }
        });
    }

    /// Visits the sessions of the first space that see `point` and are within `radius` of it.
    #[inline]
    pub fn viewers_within(
        &self,
        point: [f32; D],
        radius: f32,
        mut visit: impl FnMut(&Viewpoint<D>),
    ) {
        self.candidates(0, point, radius, |viewer| {
            if viewer.distance_squared(point) <= viewer.radius_squared.min(radius * radius) {
                visit(viewer);
            }
        });
    }

    #[inline]
    fn candidates(
        &self,
        space: usize,
        point: [f32; D],
        radius: f32,
        mut visit: impl FnMut(&Viewpoint<D>),
    ) {
        for layer in &self.spaces[space] {
            let reach = layer.largest_radius.min(radius) * MARGIN;
            let low = cell_of(point, -reach, layer.cells_per_unit);
            let high = cell_of(point, reach, layer.cells_per_unit);
            for z in low[2]..high[2] + 1 {
                for y in low[1]..high[1] + 1 {
                    for x in low[0]..high[0] + 1 {
                        if let Some(&cell) = layer.cells.get(&key([x, y, z])) {
                            self.cells[cell as usize].iter().for_each(&mut visit);
                        }
                    }
                }
            }
        }
    }
}

/// The first `D` coordinates of a point, with zeros for those it lacks.
#[inline]
pub fn axes<const N: usize, const D: usize>(point: [f32; N]) -> [f32; D] {
    std::array::from_fn(|axis| point.get(axis).copied().unwrap_or(0.0))
}

#[inline]
fn cell_of<const D: usize>(point: [f32; D], shift: f32, cells_per_unit: f32) -> [i32; 3] {
    std::array::from_fn(|axis| {
        point.get(axis).map_or(0, |value| floor((value + shift) * cells_per_unit))
    })
}

/// `f32::floor` is a library call on the default target.
#[inline]
fn floor(value: f32) -> i32 {
    let truncated = value as i32;
    truncated - i32::from(value < truncated as f32)
}

#[inline]
fn key([x, y, z]: [i32; 3]) -> u64 {
    (i64::from(x) + (i64::from(y) << 21) + (i64::from(z) << 42)) as u64
}
