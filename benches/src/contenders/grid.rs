//! The baseline: each event is encoded once and pushed to the `Vec` of every session the grid finds.

use super::session_grid::{SessionGrid, axes};
use super::{Entrant, GRID, Plain, flush};
use crate::workload::events::{Events, SWING_RADIUS};
use crate::workload::{World, party_of};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use subs_runtime::prelude::EntityId;

/// As the hub's default: a frame carries its own tick and the seven before it.
const TICKS_KEPT: usize = 7;

/// The grid with cells one and two view radii wide. A game would tune this, so the faster counts.
pub fn grids(world: &World) -> [Entrant<'_>; 2] {
    [1.0, 2.0].map(|cell_radii| -> Entrant<'_> {
        if world.flat {
            (GRID, Box::new(Grid::<2>::new(world, cell_radii)))
        } else {
            (GRID, Box::new(Grid::<3>::new(world, cell_radii)))
        }
    })
}

struct Grid<'w, const D: usize> {
    world: &'w World,
    tick: usize,
    sessions: SessionGrid<D>,
    entities: FxHashMap<EntityId, Entity<D>>,
    parties: FxHashMap<u64, Vec<u32>>,
    frames: Vec<Vec<u8>>,
    /// Empty unless the world has stalls.
    links: Vec<Link>,
    text: Vec<u8>,
}

struct Entity<const D: usize> {
    at: [f32; D],
    owner: Option<u32>,
}

#[derive(Clone, Default)]
struct Link {
    unsent: Vec<u8>,
    /// The bytes that each skipped tick added to the session's next frame.
    skipped: VecDeque<usize>,
}

impl<'w, const D: usize> Grid<'w, D> {
    fn new(world: &'w World, cell_radii: f32) -> Self {
        let mut entities: FxHashMap<EntityId, Entity<D>> = FxHashMap::default();
        let mut parties: FxHashMap<u64, Vec<u32>> = FxHashMap::default();
        for (index, &(id, at)) in world.scene(0).entities.iter().enumerate() {
            let owner = (index < world.sessions()).then_some(index as u32);
            entities.insert(id, Entity { at: axes(at), owner });
            if let Some(owner) = owner {
                parties.entry(party_of(index).0).or_default().push(owner);
            }
        }
        Self {
            world,
            tick: 0,
            sessions: SessionGrid::new(world, cell_radii),
            entities,
            parties,
            frames: vec![Vec::new(); world.sessions()],
            links: vec![Link::default(); if world.stalls { world.sessions() } else { 0 }],
            text: Vec::new(),
        }
    }

    /// Generic over the bytes, so that an event of a fixed size is copied without a call.
    #[inline]
    fn send_near(&mut self, space: usize, at: [f32; D], bytes: impl AsRef<[u8]>) {
        let frames: &mut [Vec<u8>] = &mut self.frames;
        self.sessions.viewers_of(space, at, |viewer| {
            frames[viewer.session()].extend_from_slice(bytes.as_ref())
        });
    }

    fn route(&mut self, event: &Events) {
        match event {
            Events::Blast(blast) => self.send_near(0, axes(blast.at), blast.bytes()),
            Events::Flare(flare) => self.send_near(0, axes(flare.at), flare.bytes()),
            Events::Trap(trap) => {
                self.send_near(trap.room.get() as usize, axes(trap.at), trap.bytes())
            }
            Events::Step(step) => self.send_near(0, axes(step.at), step.serial.to_le_bytes()),
            Events::Say(say) => {
                let mut text = std::mem::take(&mut self.text);
                text.clear();
                say.write(&mut text);
                self.send_near(0, axes(say.at), &text);
                self.text = text;
            }
            Events::Swing(swing) => {
                let (actor, bytes) = (&self.entities[&swing.actor], swing.bytes());
                self.sessions.viewers_within(actor.at, SWING_RADIUS, |viewer| {
                    if actor.owner != Some(viewer.session() as u32) {
                        self.frames[viewer.session()].extend_from_slice(&bytes);
                    }
                });
            }
            Events::Hit(hit) => {
                let (attacker, target) =
                    (self.entities[&hit.attacker].at, self.entities[&hit.target].at);
                let bytes = hit.bytes();
                self.send_near(0, attacker, bytes);
                self.sessions.viewers_of(0, target, |viewer| {
                    if !viewer.sees(attacker) {
                        self.frames[viewer.session()].extend_from_slice(&bytes);
                    }
                });
            }
            Events::Loot(loot) => {
                if let Some(owner) = self.entities[&loot.finder].owner {
                    self.frames[owner as usize].extend_from_slice(&loot.bytes());
                }
            }
            Events::Rally(rally) => {
                for &member in &self.parties[&rally.party.0] {
                    self.frames[member as usize].extend_from_slice(&rally.serial.to_le_bytes());
                }
            }
            Events::Receipt(receipt) => {
                self.frames[receipt.session].extend_from_slice(&receipt.serial.to_le_bytes())
            }
            Events::Notice(notice) => {
                self.frames
                    .iter_mut()
                    .for_each(|frame| frame.extend_from_slice(&notice.serial.to_le_bytes()));
            }
        }
    }

    /// The hub's rule for slow clients: one frame in flight, and a bounded wait behind it.
    fn flush_around_stalls(&mut self, mut send: impl FnMut(usize, &[u8])) {
        for (session, (frame, link)) in self.frames.iter_mut().zip(&mut self.links).enumerate() {
            let outgoing = if link.unsent.is_empty() {
                link.skipped.clear();
                if self.world.is_stalled(session, self.tick) {
                    std::mem::swap(frame, &mut link.unsent);
                }
                frame
            } else {
                link.skipped.push_back(frame.len() - link.skipped.iter().sum::<usize>());
                if let Some(lost) =
                    (link.skipped.len() > TICKS_KEPT).then(|| link.skipped.pop_front()).flatten()
                {
                    frame.drain(..lost);
                }
                if self.world.is_stalled(session, self.tick) {
                    continue;
                }
                &mut link.unsent
            };
            if !outgoing.is_empty() {
                send(session, outgoing);
                outgoing.clear();
            }
        }
    }
}

impl<const D: usize> Plain for Grid<'_, D> {
    fn sessions(&self) -> usize {
        self.frames.len()
    }

    fn play(&mut self, send: impl FnMut(usize, &[u8])) {
        let scene = self.world.scene(self.tick);
        for (id, at) in &scene.entities {
            if let Some(entity) = self.entities.get_mut(id) {
                entity.at = axes(*at);
            }
        }
        self.sessions.move_all(&scene.viewpoints);
        scene.events.iter().for_each(|event| self.route(event));
        if self.world.stalls {
            self.flush_around_stalls(send);
        } else {
            flush(&mut self.frames, send);
        }
        self.tick += 1;
    }
}
