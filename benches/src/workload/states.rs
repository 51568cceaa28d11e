//! The worlds of state: entities that last, some of which change in each tick.

use super::worlds::{Recipe, SEED, SIDE, ground, mixed_radii, stroll, town_dweller};
use super::{SCENES, VIEW_RADIUS, is_stalled};
use fastrand::Rng;
use subs_runtime::prelude::*;

/// The 12-byte state that every entity has.
#[derive(NetState)]
#[route_to_known]
#[net(position = at)]
pub struct Body {
    pub at: [f32; 3],
}

#[derive(NetState)]
#[route_to_known]
pub struct Health(pub u16);

#[derive(NetState)]
#[route_to_known]
pub struct Look(pub u64);

#[derive(NetState)]
#[route_to_owner]
pub struct Purse(pub u32);

#[derive(EventSet)]
pub enum States {
    Body(Body),
    Health(Health),
    Look(Look),
    Purse(Purse),
}

/// Session `n` owns and follows entity `n`.
pub struct StateWorld {
    /// By session.
    pub radii: Vec<f32>,
    /// Where each entity is before the first tick.
    pub start: Vec<[f32; 3]>,
    scenes: Vec<Changes>,
    pub flat: bool,
    stalls: bool,
    /// Whether entities also have a `Health` and a `Look`, and the sessions' own a `Purse`.
    pub has_four_types: bool,
    /// For a world whose first frames outgrow the hub's default budget.
    pub max_state_bytes: Option<usize>,
}

/// What one tick sets, each with its entity. Every value differs from the one before.
#[derive(Default)]
pub struct Changes {
    pub moves: Vec<(u32, [f32; 3])>,
    pub healths: Vec<(u32, u16)>,
    pub purses: Vec<(u32, u32)>,
}

impl StateWorld {
    pub fn sessions(&self) -> usize {
        self.radii.len()
    }

    pub fn changes(&self, tick: usize) -> &Changes {
        &self.scenes[tick % SCENES]
    }

    #[inline]
    pub fn is_stalled(&self, session: usize, tick: usize) -> bool {
        self.stalls && is_stalled(session, tick)
    }

    pub fn ticks_to_check(&self) -> usize {
        super::ticks_to_check(self.stalls) + 1
    }
}

pub const STATE_WORLDS: [Recipe<StateWorld>; 7] = [
    ("10k", ten_thousand),
    ("towns", towns),
    ("crowd", crowd),
    ("wide", || even(1_000, 250_000, 8192.0)),
    ("radii", radii),
    ("stalls", || StateWorld { stalls: true, ..ten_thousand() }),
    ("four types", four_types),
];

pub fn ten_thousand() -> StateWorld {
    even(10_000, 50_000, SIDE)
}

pub fn crowd() -> StateWorld {
    even(1_000, 2_000, 300.0)
}

/// The density of 10k, at another size.
pub fn as_dense(sessions: usize) -> StateWorld {
    even(sessions, 5 * sessions, SIDE * (sessions as f32 / 10_000.0).sqrt())
}

/// 10k with ten times its entities. The added ones stand still, out of everyone's sight.
pub fn with_bystanders() -> StateWorld {
    let (mut world, mut rng) = (ten_thousand(), Rng::with_seed(!SEED));
    let far = (0..9 * world.start.len()).map(|_| ground(&mut rng, 3.0 * SIDE));
    world.start.extend(far.map(|[x, y, z]| [x + 2.0 * SIDE, y, z]));
    world
}

fn even(sessions: usize, entities: usize, side: f32) -> StateWorld {
    populate(sessions, entities, |rng| ground(rng, side))
}

fn towns() -> StateWorld {
    StateWorld { flat: false, ..populate(10_000, 50_000, town_dweller()) }
}

fn radii() -> StateWorld {
    let world = ten_thousand();
    let radii = mixed_radii().take(world.sessions()).collect();
    StateWorld { radii, max_state_bytes: Some(1 << 20), ..world }
}

/// In each tick a tenth of those that move are hurt, and a tenth of the purses change.
fn four_types() -> StateWorld {
    let mut world = StateWorld { has_four_types: true, ..ten_thousand() };
    let sessions = world.sessions() as u32;
    for (scene, changes) in (1..).zip(&mut world.scenes) {
        let hurt = changes.moves.iter().step_by(10);
        changes.healths = hurt.map(|&(entity, _)| (entity, scene)).collect();
        changes.purses = (5..sessions).step_by(10).map(|entity| (entity, scene.into())).collect();
    }
    world
}

/// The sessions' entities move in every tick, as does every tenth of the rest.
fn populate(sessions: usize, entities: usize, home: impl Fn(&mut Rng) -> [f32; 3]) -> StateWorld {
    let mut rng = Rng::with_seed(SEED);
    let start: Vec<[f32; 3]> = (0..entities).map(|_| home(&mut rng)).collect();
    let scene = |tick: usize| {
        let movers = (0..sessions).chain((sessions..entities).step_by(10));
        let moves = movers.map(|index| (index as u32, stroll(start[index], index, tick)));
        Changes { moves: moves.collect(), ..Changes::default() }
    };
    StateWorld {
        radii: vec![VIEW_RADIUS; sessions],
        scenes: (0..SCENES).map(scene).collect(),
        start,
        flat: true,
        stalls: false,
        has_four_types: false,
        max_state_bytes: None,
    }
}
