//! One worker's calls of `set`, `unset` and `place` in one tick.

use std::collections::HashSet;

use super::batch::{Drops, ENTITY_COST, RECORD_COST, Span, count_drop};
use crate::codec::{EntityId, Hole};
use crate::hub::world::Place;
use crate::schema::{self, GroupKey, NetState, SpaceId};
use crate::stats::DropCause;

/// A state as `set` captured it: encoded but for its net ids.
#[derive(Clone, Copy)]
pub(crate) struct Value {
    pub bytes: Span,
    pub holes: Span,
    /// Its place in `groups`, if its route has one.
    pub group: Option<u32>,
}

/// One `set`, or one `unset` if it has no value.
#[derive(Clone, Copy)]
pub(crate) struct StateWrite<Target> {
    pub entity: Target,
    /// The state's position in its set.
    pub kind: u32,
    pub value: Option<Value>,
}

/// Writes to states, in the order of their calls. `Target` names an entity.
pub(crate) struct StateWrites<Target> {
    pub writes: Vec<StateWrite<Target>>,
    pub bytes: Vec<u8>,
    pub holes: Vec<Hole>,
    pub groups: Vec<GroupKey>,
}

impl<Target> Default for StateWrites<Target> {
    fn default() -> Self {
        Self { writes: Vec::new(), bytes: Vec::new(), holes: Vec::new(), groups: Vec::new() }
    }
}

impl<Target: Copy> StateWrites<Target> {
    /// Encodes `state` for a write that the caller then adds, and gives its position if it has one.
    #[inline(always)]
    pub(crate) fn capture<S: NetState>(
        &mut self,
        state: &S,
    ) -> Result<(Value, Option<[f32; 3]>), DropCause> {
        // A state's route names no entities, so this stays empty.
        let mut entities: Vec<EntityId> = Vec::new();
        let address = schema::address(state, &mut entities);
        if address.point.is_some_and(|at| !Place { at, ..Place::default() }.is_finite()) {
            return Err(DropCause::BadPoint);
        }
        let (first_byte, first_hole) = (self.bytes.len(), self.holes.len());
        schema::encode(state, &mut self.bytes, &mut self.holes)
            .map_err(|error| DropCause::Unfit { field: error.field(), cause: error.cause() })?;
        Ok((self.value_since(first_byte, first_hole, address.group), address.point))
    }

    #[inline(always)]
    fn value_since(&mut self, byte: usize, hole: usize, group: Option<GroupKey>) -> Value {
        Value {
            bytes: Span::new(byte, self.bytes.len()),
            holes: Span::new(hole, self.holes.len()),
            group: group.map(|group| {
                self.groups.push(group);
                self.groups.len() as u32 - 1
            }),
        }
    }

    /// Adds a write whose value lies in `source`.
    pub(crate) fn copy_from<Other>(
        &mut self,
        source: &StateWrites<Other>,
        write: StateWrite<Target>,
    ) {
        let value = write.value.map(|value| {
            let (first_byte, first_hole) = (self.bytes.len(), self.holes.len());
            self.bytes.extend_from_slice(&source.bytes[value.bytes.range()]);
            self.holes.extend(source.holes[value.holes.range()].iter().map(|hole| Hole {
                offset: hole.offset - value.bytes.start as usize + first_byte,
                entity: hole.entity,
            }));
            let group = value.group.map(|group| source.groups[group as usize]);
            self.value_since(first_byte, first_hole, group)
        });
        self.writes.push(StateWrite { value, ..write });
    }

    #[inline]
    pub(crate) fn cost(&self) -> usize {
        self.bytes.len() + self.writes.len() * RECORD_COST + self.holes.len() * ENTITY_COST
    }

    /// Forgets the writes that later ones replace.
    #[cold]
    pub(crate) fn keep_latest(&mut self)
    where
        Target: Eq + std::hash::Hash,
    {
        let all = std::mem::take(self);
        let mut seen: HashSet<(Target, u32)> = HashSet::new();
        for &write in
            all.writes.iter().rev().filter(|write| seen.insert((write.entity, write.kind)))
        {
            self.copy_from(&all, write);
        }
    }

    pub(crate) fn shrink(&mut self) {
        self.writes.shrink_to_fit();
        self.bytes.shrink_to_fit();
        self.holes.shrink_to_fit();
        self.groups.shrink_to_fit();
    }

    pub(crate) fn clear(&mut self) {
        self.writes.clear();
        self.bytes.clear();
        self.holes.clear();
        self.groups.clear();
    }
}

/// A move of an entity, by `place` or by a state's position.
#[derive(Clone, Copy)]
pub(crate) struct Move {
    pub entity: EntityId,
    pub space: Option<SpaceId>,
    pub at: [f32; 3],
    /// How many writes to states came before it, since either registers its entity.
    pub after: u32,
}

/// All that an emitter has written to the world.
#[derive(Default)]
pub(crate) struct WorldWrites {
    pub states: StateWrites<EntityId>,
    pub moves: Vec<Move>,
    pub drops: Vec<Drops>,
    pub ignored_calls: u64,
}

impl WorldWrites {
    #[inline]
    fn has_room(&self, max_bytes: usize) -> bool {
        self.states.cost() + (self.moves.len() + 1) * RECORD_COST <= max_bytes
    }

    /// With no `state`, it is an `unset`.
    #[inline]
    pub(super) fn write<S: NetState>(
        &mut self,
        entity: EntityId,
        kind: usize,
        state: Option<&S>,
        max_bytes: usize,
    ) {
        if entity == EntityId::NONE {
            self.ignored_calls += u64::from(state.is_some());
            return;
        }
        if !self.has_room(max_bytes) {
            return count_drop(&mut self.drops, kind, DropCause::BufferFull);
        }
        match state.map(|state| self.states.capture(state)).transpose() {
            Ok(captured) => {
                if let Some((_, Some(at))) = captured {
                    self.push_move(entity, None, at);
                }
                let value = captured.map(|(value, _)| value);
                self.states.writes.push(StateWrite { entity, kind: kind as u32, value });
            }
            Err(cause) => count_drop(&mut self.drops, kind, cause),
        }
    }

    #[inline]
    pub(super) fn place(
        &mut self,
        entity: EntityId,
        space: Option<SpaceId>,
        at: [f32; 3],
        max_bytes: usize,
    ) {
        let is_valid = entity != EntityId::NONE && Place { at, ..Place::default() }.is_finite();
        if is_valid && self.has_room(max_bytes) {
            self.push_move(entity, space, at);
        } else {
            self.ignored_calls += 1;
        }
    }

    #[inline]
    fn push_move(&mut self, entity: EntityId, space: Option<SpaceId>, at: [f32; 3]) {
        self.moves.push(Move { entity, space, at, after: self.states.writes.len() as u32 });
    }

    pub(crate) fn clear(&mut self) {
        self.states.clear();
        self.moves.clear();
        self.drops.clear();
        self.ignored_calls = 0;
    }
}
