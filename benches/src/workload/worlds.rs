//! The worlds themselves.

use super::events::*;
use super::{SCENES, Scene, VIEW_RADIUS, Viewer, World, party_of};
use anyhow::{Context, Result};
use fastrand::Rng;
use std::f32::consts::TAU;
use subs_runtime::prelude::{EntityId, SpaceId};

pub(super) const SEED: u64 = 0x5eed;
const SESSIONS: usize = 10_000;
const EVENTS: usize = 10_000;
/// The side of the uneven worlds that are one square.
pub(super) const SIDE: f32 = 4096.0;
/// Whatever moves walks a circle of this radius, once in a loop of the scenes.
const STROLL: f32 = 1.0;

pub type Recipe<W = World> = (&'static str, fn() -> W);

pub const UNIFORM: [Recipe; 3] = [
    ("1k", || uniform(1_000, 1_000, 2048.0)),
    ("10k", || uniform(10_000, 10_000, 2048.0)),
    ("crowd", || uniform(1_000, 1_000, 300.0)),
];

pub const UNEVEN: [Recipe; 7] = [
    ("towns", towns),
    ("radii", radii),
    ("spaces", spaces),
    ("text", text),
    ("routes", routes),
    ("stalls", || World { stalls: true, ..uniform(SESSIONS, EVENTS, SIDE) }),
    ("quiet", || uniform(50_000, 10, 4.0 * SIDE)),
];

pub fn named<W>(name: &str, recipes: &[Recipe<W>]) -> Result<W> {
    let (_, make) = recipes.iter().find(|recipe| recipe.0 == name).with_context(|| {
        let names: Vec<&str> = recipes.iter().map(|recipe| recipe.0).collect();
        format!("no world {name:?}; there are {}", names.join(", "))
    })?;
    Ok(make())
}

pub fn uniform(sessions: usize, events: usize, side: f32) -> World {
    populate(sessions, events, |rng| ground(rng, side), |rng, _| blast(rng, side))
}

/// Gives places in twenty towns of 800 by 800 by 60, in a cube a million wide.
pub(super) fn town_dweller() -> impl Fn(&mut Rng) -> [f32; 3] + Copy {
    let mut rng = Rng::with_seed(!SEED);
    let corners: [[f32; 3]; 20] =
        std::array::from_fn(|_| [(); 3].map(|()| (rng.f32() - 0.5) * 1e6));
    move |rng: &mut Rng| {
        let [x, y, z] = corners[rng.usize(..corners.len())];
        [x + rng.f32() * 800.0, y + rng.f32() * 800.0, z + rng.f32() * 60.0]
    }
}

fn towns() -> World {
    let in_town = town_dweller();
    let flare = |rng: &mut Rng, serial: u32| Events::Flare(Flare { at: in_town(rng), serial });
    World { flat: false, ..populate(SESSIONS, EVENTS, in_town, flare) }
}

/// View radii from 25 to 200. One session in a thousand sees most of the world.
pub(super) fn mixed_radii() -> impl Iterator<Item = f32> {
    let mut rng = Rng::with_seed(!SEED);
    (0..).map(move |session| if session % 1_000 == 0 { 3_000.0 } else { 25.0 + rng.f32() * 175.0 })
}

fn radii() -> World {
    let mut world = uniform(SESSIONS, EVENTS, SIDE);
    world.max_frame_bytes = Some(256 << 10);
    for (viewer, radius) in world.viewers.iter_mut().zip(mixed_radii()) {
        viewer.radius = radius;
    }
    world
}

/// A thousand rooms of ten sessions, all on the same coordinates.
fn spaces() -> World {
    const ROOMS: u32 = 1_000;
    const ROOM_SIDE: f32 = 200.0;
    let trap = |rng: &mut Rng, serial: u32| {
        let room = SpaceId::new(rng.u32(..ROOMS).into());
        Events::Trap(Trap { room, at: square(rng, ROOM_SIDE), stamp: serial.into() })
    };
    let mut world = populate(SESSIONS, EVENTS, |rng| ground(rng, ROOM_SIDE), trap);
    for (session, viewer) in (0..).zip(&mut world.viewers) {
        viewer.space = session % ROOMS;
    }
    world
}

/// Events of 4 and 16 bytes, lines of chat, and a few long ones.
fn text() -> World {
    let say = |rng: &mut Rng, bytes: std::ops::RangeInclusive<usize>| {
        let text = (0..rng.usize(bytes)).map(|_| rng.alphanumeric()).collect();
        Events::Say(Say { at: square(rng, SIDE), text })
    };
    let event = |rng: &mut Rng, serial: u32| match rng.u32(..100) {
        0..40 => Events::Step(Step { at: square(rng, SIDE), serial }),
        40..75 => blast(rng, SIDE),
        75..98 => say(rng, 5..=60),
        _ => say(rng, 100..=400),
    };
    populate(SESSIONS, EVENTS, |rng| ground(rng, SIDE), event)
}

/// Every route, among 100,000 moving entities.
fn routes() -> World {
    const ENTITIES: usize = 100_000;
    let mut rng = Rng::with_seed(SEED);
    let mut homes: Vec<[f32; 3]> = (0..ENTITIES).map(|_| ground(&mut rng, SIDE)).collect();
    // Each entity of the second half stands by the one it fights.
    for index in ENTITIES / 2..ENTITIES {
        let ([x, y, _], [dx, dy]) = (homes[index - ENTITIES / 2], square(&mut rng, 20.0));
        homes[index] = [x + dx, y + dy, 0.0];
    }
    // Counting from 1 makes an id equal to its net id, so decoded events compare as they are.
    let entity = |index: usize| EntityId::new(index as u64 + 1);
    let event = |rng: &mut Rng, serial: u32| {
        let (fighter, session) = (rng.usize(..ENTITIES / 2), rng.usize(..SESSIONS));
        match rng.u32(..100) {
            _ if serial % 5_000 == 2_500 => Events::Notice(Notice { serial }),
            0..25 => blast(rng, SIDE),
            25..45 => Events::Swing(Swing { actor: entity(fighter), serial }),
            45..75 => Events::Hit(Hit {
                attacker: entity(fighter),
                target: entity(fighter + ENTITIES / 2),
                serial,
            }),
            75..85 => Events::Loot(Loot { finder: entity(session), serial }),
            85..95 => Events::Rally(Rally { party: party_of(session), serial }),
            _ => Events::Receipt(Receipt { session, serial }),
        }
    };
    let mut world = play(&homes, EVENTS, &mut rng, event);
    world.viewers.truncate(SESSIONS);
    for scene in &mut world.scenes {
        scene.entities = (0..).map(entity).zip(scene.viewpoints.iter().copied()).collect();
        scene.viewpoints.truncate(SESSIONS);
    }
    world
}

fn populate(
    sessions: usize,
    events: usize,
    home: impl Fn(&mut Rng) -> [f32; 3],
    event: impl Fn(&mut Rng, u32) -> Events,
) -> World {
    let mut rng = Rng::with_seed(SEED);
    let homes: Vec<[f32; 3]> = (0..sessions).map(|_| home(&mut rng)).collect();
    play(&homes, events, &mut rng, event)
}

fn play(
    homes: &[[f32; 3]],
    events: usize,
    rng: &mut Rng,
    event: impl Fn(&mut Rng, u32) -> Events,
) -> World {
    let scene = |tick: usize| Scene {
        viewpoints: (0..).zip(homes).map(|(index, &home)| stroll(home, index, tick)).collect(),
        entities: Vec::new(),
        events: (0..events as u32).map(|serial| event(rng, serial)).collect(),
    };
    World {
        viewers: vec![Viewer { space: 0, radius: VIEW_RADIUS }; homes.len()],
        scenes: (0..SCENES).map(scene).collect(),
        flat: true,
        stalls: false,
        max_frame_bytes: None,
    }
}

/// Where the `index`th of those that move is, in a tick.
pub(super) fn stroll([x, y, z]: [f32; 3], index: usize, tick: usize) -> [f32; 3] {
    let (sin, cos) = (index as f32 + TAU * tick as f32 / SCENES as f32).sin_cos();
    [x + STROLL * cos, y + STROLL * sin, z]
}

fn blast(rng: &mut Rng, side: f32) -> Events {
    Events::Blast(Blast { at: square(rng, side), stamp: rng.u64(..) })
}

fn square(rng: &mut Rng, side: f32) -> [f32; 2] {
    [rng.f32() * side, rng.f32() * side]
}

pub(super) fn ground(rng: &mut Rng, side: f32) -> [f32; 3] {
    let [x, y] = square(rng, side);
    [x, y, 0.0]
}
