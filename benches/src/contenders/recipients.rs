//! The routing of a uniform world, worked out off the clock for the contenders that have none.

use super::SessionGrid;
use crate::workload::{SCENES, World, events::BlastBytes};

pub struct Recipients {
    pub sessions: usize,
    scenes: Vec<Routed>,
}

pub struct Routed {
    pub events: Vec<BlastBytes>,
    /// The events that each session hears, in order.
    pub by_session: Lists,
    /// The sessions that hear each event.
    #[cfg(feature = "peers")]
    pub by_event: Lists,
}

/// Lists of indices, end to end in memory so that reading them costs the least it can.
pub struct Lists {
    items: Vec<u32>,
    lengths: Vec<u32>,
}

impl Recipients {
    pub fn new(world: &World) -> Self {
        let mut grid = SessionGrid::<2>::new(world, 1.0);
        let route = |tick: usize| {
            let scene = world.scene(tick);
            grid.move_all(&scene.viewpoints);
            let mut by_session: Vec<Vec<u32>> = vec![Vec::new(); world.sessions()];
            for (event, blast) in (0..).zip(scene.blasts()) {
                grid.viewers_of(0, blast.at, |viewer| by_session[viewer.session()].push(event));
            }
            let by_session = Lists::new(&by_session);
            Routed {
                events: scene.blasts().map(|blast| blast.bytes()).collect(),
                #[cfg(feature = "peers")]
                by_event: by_session.transposed(scene.events.len()),
                by_session,
            }
        };
        Self { sessions: world.sessions(), scenes: (0..SCENES).map(route).collect() }
    }

    pub fn scene(&self, tick: usize) -> &Routed {
        &self.scenes[tick % SCENES]
    }

    pub fn deliveries_a_tick(&self) -> usize {
        self.scenes.iter().map(|scene| scene.by_session.items.len()).sum::<usize>() / SCENES
    }
}

impl Lists {
    fn new(lists: &[Vec<u32>]) -> Self {
        Self {
            items: lists.concat(),
            lengths: lists.iter().map(|list| list.len() as u32).collect(),
        }
    }

    #[cfg(feature = "peers")]
    fn transposed(&self, count: usize) -> Self {
        let mut lists: Vec<Vec<u32>> = vec![Vec::new(); count];
        for (index, list) in (0..).zip(self.iter()) {
            list.iter().for_each(|&item| lists[item as usize].push(index));
        }
        Self::new(&lists)
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest: &[u32] = &self.items;
        self.lengths.iter().map_while(move |&length| rest.split_off(..length as usize))
    }
}
