//! Every session looks at every event.

use super::{Plain, flush};
use crate::workload::{VIEW_RADIUS, World, events::Blast};

pub struct BruteForce<'w> {
    world: &'w World,
    tick: usize,
    blasts: Vec<Blast>,
    frames: Vec<Vec<u8>>,
}

impl<'w> BruteForce<'w> {
    pub fn new(world: &'w World) -> Self {
        Self { world, tick: 0, blasts: Vec::new(), frames: vec![Vec::new(); world.sessions()] }
    }
}

impl Plain for BruteForce<'_> {
    fn sessions(&self) -> usize {
        self.frames.len()
    }

    fn play(&mut self, send: impl FnMut(usize, &[u8])) {
        let scene = self.world.scene(self.tick);
        self.tick += 1;
        self.blasts.clear();
        self.blasts.extend(scene.blasts());
        for (&[x, y, _], frame) in scene.viewpoints.iter().zip(&mut self.frames) {
            for blast in &self.blasts {
                let (dx, dy) = (blast.at[0] - x, blast.at[1] - y);
                if dx * dx + dy * dy <= VIEW_RADIUS * VIEW_RADIUS {
                    frame.extend_from_slice(&blast.bytes());
                }
            }
        }
        flush(&mut self.frames, send);
    }
}
