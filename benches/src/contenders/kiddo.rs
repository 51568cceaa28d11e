//! A k-d tree of the sessions, rebuilt each tick because all of them move, and queried without
//! sorting or allocating.

use super::{Plain, flush};
use crate::workload::{VIEW_RADIUS, World};
use kiddo::{ImmutableKdTree, SquaredEuclidean};

pub struct Kiddo<'w> {
    world: &'w World,
    tick: usize,
    points: Vec<[f32; 2]>,
    frames: Vec<Vec<u8>>,
}

impl<'w> Kiddo<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, tick: 0, points: Vec::new(), frames: vec![Vec::new(); world.sessions()] }
    }
}

impl Plain for Kiddo<'_> {
    fn sessions(&self) -> usize {
        self.frames.len()
    }

    fn play(&mut self, send: impl FnMut(usize, &[u8])) {
        let scene = self.world.scene(self.tick);
        self.tick += 1;
        self.points.clear();
        self.points.extend(scene.viewpoints.iter().map(|&[x, y, _]| [x, y]));
        let tree = ImmutableKdTree::<f32, 2>::new_from_slice(&self.points).expect("finite points");
        for blast in scene.blasts() {
            let bytes = blast.bytes();
            tree.query(&blast.at)
                .within::<SquaredEuclidean<f32>>(VIEW_RADIUS * VIEW_RADIUS)
                .unsorted()
                .visit(|found| self.frames[found.item as usize].extend_from_slice(&bytes));
        }
        flush(&mut self.frames, send);
    }
}
