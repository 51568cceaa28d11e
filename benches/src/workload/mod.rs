//! Seeded worlds, made before the clock starts and played by every contender.

pub mod events;
pub mod states;
mod worlds;

pub use worlds::{UNEVEN, UNIFORM, named, uniform};

use events::{Blast, Events, Party};
use subs_runtime::prelude::EntityId;

/// A world plays this many ticks in a loop.
pub const SCENES: usize = 4;
pub const VIEW_RADIUS: f32 = 100.0;
pub const TICK_RATE: u16 = 30;
const PARTY_SIZE: usize = 5;
/// Longer than the hub's log, so that a stall both delays and loses events.
const STALL_TICKS: usize = 12;

pub struct World {
    pub viewers: Vec<Viewer>,
    pub scenes: Vec<Scene>,
    pub flat: bool,
    /// Whether the sessions take turns to stall, a tenth at a time.
    pub stalls: bool,
    /// For a world whose frames outgrow the hub's default limit.
    pub max_frame_bytes: Option<usize>,
}

#[derive(Clone, Copy)]
pub struct Viewer {
    pub space: u32,
    pub radius: f32,
}

/// One tick.
pub struct Scene {
    /// Where each session is.
    pub viewpoints: Vec<[f32; 3]>,
    /// Where a world has entities, session `n` owns and follows the `n`th, and is in a party.
    pub entities: Vec<(EntityId, [f32; 3])>,
    pub events: Vec<Events>,
}

impl World {
    pub fn sessions(&self) -> usize {
        self.viewers.len()
    }

    pub fn scene(&self, tick: usize) -> &Scene {
        &self.scenes[tick % SCENES]
    }

    #[inline]
    pub fn is_stalled(&self, session: usize, tick: usize) -> bool {
        self.stalls && is_stalled(session, tick)
    }

    pub fn ticks_to_check(&self) -> usize {
        ticks_to_check(self.stalls)
    }
}

#[inline]
fn is_stalled(session: usize, tick: usize) -> bool {
    (session + tick) % (10 * STALL_TICKS) < STALL_TICKS
}

/// Enough ticks to see sessions move, and stalled ones resume.
fn ticks_to_check(stalls: bool) -> usize {
    if stalls { STALL_TICKS + SCENES } else { SCENES }
}

impl Scene {
    /// The events of a uniform world.
    pub fn blasts(&self) -> impl Iterator<Item = &Blast> {
        self.events.iter().map(|event| match event {
            Events::Blast(blast) => blast,
            _ => unreachable!("this contender plays only uniform worlds"),
        })
    }
}

pub fn party_of(session: usize) -> Party {
    Party((session / PARTY_SIZE) as u64)
}
