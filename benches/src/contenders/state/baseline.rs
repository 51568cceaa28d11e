//! What a game would write: an FxHash grid of entities, and an FxHash set of held entities for each
//! session, writing entries, changes and exits into a `Vec` for each.

use super::{News, Told};
use crate::contenders::discard;
use crate::workload::VIEW_RADIUS;
use crate::workload::states::StateWorld;
use rustc_hash::{FxHashMap, FxHashSet};

/// A record is an entity, one of these, and the states of the low four bits.
const ENTRY: u8 = 0x10;
const CHANGE: u8 = 0;
const EXIT: u8 = 0x20;
/// The sizes of the states, in the order of `States`.
const SIZES: [usize; 4] = [12, 2, 8, 4];

type Cell = [i32; 3];

/// All that a query reads of an entity that has not changed.
#[derive(Clone, Copy)]
struct Member {
    at: [f32; 3],
    entity: u32,
    /// The last tick in which a public state changed, from 1.
    changed: u32,
}

#[derive(Clone, Copy, Default)]
struct Details {
    health: u16,
    look: u64,
    purse: u32,
    /// When each state last changed.
    changed: [u32; 4],
}

#[derive(Default)]
struct Session {
    held: FxHashSet<u32>,
    /// The tick of its last frame.
    synced: u32,
}

pub struct Baseline<'w> {
    world: &'w StateWorld,
    tick: u32,
    cells_per_unit: f32,
    cells: FxHashMap<Cell, Vec<Member>>,
    /// By entity: where it is, and its place in its cell.
    positions: Vec<[f32; 3]>,
    places: Vec<u32>,
    /// Empty in a world of one type.
    details: Vec<Details>,
    sessions: Vec<Session>,
    frames: Vec<Vec<u8>>,
}

#[inline]
fn cell_of(at: [f32; 3], cells_per_unit: f32) -> Cell {
    // Not `floor`, which the default target calls a function for.
    at.map(|at| at * cells_per_unit).map(|at| at as i32 - i32::from(at < 0.0))
}

#[inline]
fn is_within(one: [f32; 3], other: [f32; 3], radius: f32) -> bool {
    let [x, y, z] = [0, 1, 2].map(|axis| one[axis] - other[axis]);
    x * x + y * y + z * z <= radius * radius
}

impl<'w> Baseline<'w> {
    /// Its cells are so many of the usual `radii` wide.
    pub fn new(world: &'w StateWorld, radii: f32) -> Self {
        let detailed = if world.has_four_types { world.start.len() as u64 } else { 0 };
        let mut baseline = Self {
            world,
            tick: 0,
            cells_per_unit: (radii * VIEW_RADIUS).recip(),
            cells: FxHashMap::default(),
            positions: world.start.clone(),
            places: vec![0; world.start.len()],
            details: (0..detailed).map(|look| Details { look, ..Details::default() }).collect(),
            sessions: world.radii.iter().map(|_| Session::default()).collect(),
            frames: vec![Vec::new(); world.sessions()],
        };
        (0..).zip(&world.start).for_each(|(entity, &at)| baseline.file(entity, at));
        baseline
    }

    fn file(&mut self, entity: u32, at: [f32; 3]) {
        let members = self.cells.entry(cell_of(at, self.cells_per_unit)).or_default();
        self.places[entity as usize] = members.len() as u32;
        members.push(Member { at, entity, changed: self.tick });
    }

    #[inline]
    fn move_to(&mut self, entity: u32, at: [f32; 3]) {
        let before = std::mem::replace(&mut self.positions[entity as usize], at);
        let (cell, place) = (cell_of(before, self.cells_per_unit), self.places[entity as usize]);
        let members = self.cells.get_mut(&cell).expect("every entity is filed");
        if cell == cell_of(at, self.cells_per_unit) {
            members[place as usize] = Member { at, entity, changed: self.tick };
            return;
        }
        members.swap_remove(place as usize);
        if let Some(moved) = members.get(place as usize) {
            self.places[moved.entity as usize] = place;
        }
        self.file(entity, at);
    }

    fn apply_changes(&mut self) {
        let changes = self.world.changes(self.tick as usize);
        self.tick += 1;
        for &(entity, at) in &changes.moves {
            self.move_to(entity, at);
            if let Some(details) = self.details.get_mut(entity as usize) {
                details.changed[0] = self.tick;
            }
        }
        // Only an entity that moves has other changes, so its `Member` is marked already.
        for &(entity, health) in &changes.healths {
            let details = &mut self.details[entity as usize];
            (details.health, details.changed[1]) = (health, self.tick);
        }
        for &(entity, purse) in &changes.purses {
            let details = &mut self.details[entity as usize];
            (details.purse, details.changed[3]) = (purse, self.tick);
        }
    }

    fn write_frame(&mut self, index: usize) {
        let (session, frame) = (&mut self.sessions[index], &mut self.frames[index]);
        let (from, radius) = (self.positions[index], self.world.radii[index]);
        let corner = |offset: f32| cell_of(from.map(|at| at + offset), self.cells_per_unit);
        // A little further, for rounding.
        let (low, high) = (corner(-1.001 * radius), corner(1.001 * radius));
        for z in if self.world.flat { 0..=0 } else { low[2]..=high[2] } {
            for y in low[1]..=high[1] {
                for x in low[0]..=high[0] {
                    let Some(members) = self.cells.get(&[x, y, z]) else { continue };
                    for member in members.iter().filter(|member| is_within(member.at, from, radius))
                    {
                        let since = if session.held.insert(member.entity) {
                            None
                        } else if member.changed > session.synced {
                            Some(session.synced)
                        } else {
                            continue;
                        };
                        let details = self.details.get(member.entity as usize);
                        write(frame, member, details, since, member.entity as usize == index);
                    }
                }
            }
        }
        session.held.retain(|&entity| {
            let stays = is_within(self.positions[entity as usize], from, radius);
            if !stays {
                frame.extend_from_slice(&entity.to_ne_bytes());
                frame.push(EXIT);
            }
            stays
        });
        session.synced = self.tick;
    }

    fn play(&mut self, mut send: impl FnMut(usize, &[u8])) {
        let tick = self.tick as usize;
        self.apply_changes();
        for session in 0..self.sessions.len() {
            // As in the hub, a session whose last frame has not gone gets no other.
            if self.frames[session].is_empty() {
                self.write_frame(session);
            }
            let frame = &mut self.frames[session];
            if !frame.is_empty() && !self.world.is_stalled(session, tick) {
                send(session, frame);
                frame.clear();
            }
        }
    }

    pub fn tick(&mut self) {
        self.play(|_, frame| discard(frame));
    }

    pub fn tick_and_listen(&mut self) -> Told {
        let mut told: Told = self.sessions.iter().map(|_| Vec::new()).collect();
        self.play(|session, frame| told[session] = read(frame));
        told
    }
}

/// Appends the states that changed after the tick `since`, or with none an entry.
#[inline(always)]
fn write(
    frame: &mut Vec<u8>,
    member: &Member,
    details: Option<&Details>,
    since: Option<u32>,
    is_own: bool,
) {
    let what = if since.is_some() { CHANGE } else { ENTRY };
    frame.extend_from_slice(&member.entity.to_ne_bytes());
    let Some(details) = details else {
        frame.push(what | 1);
        return frame.extend_from_slice(bytemuck::bytes_of(&member.at));
    };
    let [body, health, look, purse] =
        details.changed.map(|tick| since.is_none_or(|since| tick > since));
    let purse = purse && is_own;
    frame.push(
        what | u8::from(body) | u8::from(health) << 1 | u8::from(look) << 2 | u8::from(purse) << 3,
    );
    if body {
        frame.extend_from_slice(bytemuck::bytes_of(&member.at));
    }
    if health {
        frame.extend_from_slice(&details.health.to_ne_bytes());
    }
    if look {
        frame.extend_from_slice(&details.look.to_ne_bytes());
    }
    if purse {
        frame.extend_from_slice(&details.purse.to_ne_bytes());
    }
}

fn read(mut frame: &[u8]) -> Vec<News> {
    let mut news: Vec<News> = Vec::new();
    while let Some((&[a, b, c, d, head], rest)) = frame.split_first_chunk() {
        let entity = u32::from_ne_bytes([a, b, c, d]);
        frame = rest;
        news.extend((head == EXIT).then_some(News::Exited(entity)));
        for state in (0..4).filter(|state| head >> state & 1 == 1) {
            let bytes = frame.split_off(..SIZES[usize::from(state)]).expect("a whole record");
            let record = if head & ENTRY != 0 { News::Entered } else { News::Changed };
            news.push(record(entity, (state, bytes.to_vec())));
        }
    }
    news.sort_unstable();
    news
}
