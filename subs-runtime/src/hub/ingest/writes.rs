//! Applies the writes of emitters to the world, and keeps all writes to states in one order.

use crate::codec::EntityId;
use crate::hub::emit::{Emitter, Move, StateWrite, StateWrites, WorldWrites};
use crate::hub::world::{Entities, Entity, EntitySlot};
use crate::stats::Metrics;

pub(crate) struct WriteQueue {
    /// This tick's writes to states, of which the last for each wins.
    pub states: StateWrites<EntitySlot>,
    /// Room for one emitter's writes.
    taken: WorldWrites,
    max_bytes: usize,
    /// Past this cost, replaced writes are forgotten. None is dropped: a world loads in one tick.
    limit: usize,
}

impl WriteQueue {
    pub(crate) fn new(max_bytes: usize) -> Self {
        let (states, taken) = Default::default();
        Self { states, taken, max_bytes, limit: max_bytes }
    }

    /// Keeps the queue's size to that of the states in it, however often they are set.
    #[inline]
    pub(crate) fn bound(&mut self) {
        if self.states.cost() > self.limit {
            self.states.keep_latest();
            self.limit = self.max_bytes.max(2 * self.states.cost());
        }
    }

    pub(crate) fn shrink(&mut self) {
        self.taken = WorldWrites::default();
        self.states.shrink();
    }

    /// Does what `emitter` has written so far.
    #[inline(never)]
    pub(crate) fn take<Events>(
        &mut self,
        emitter: &Emitter<Events>,
        entities: &mut Entities,
        metrics: &mut Metrics,
    ) {
        emitter.take_writes(&mut self.taken);
        self.apply_taken(entities, metrics);
        self.taken.clear();
        self.bound();
    }

    fn apply_taken(&mut self, entities: &mut Entities, metrics: &mut Metrics) {
        let WorldWrites { states, moves, drops, ignored_calls } = &self.taken;
        metrics.hub.ignored_calls += ignored_calls;
        drops.iter().for_each(|drops| metrics.count_drops(drops.kind, drops.cause, drops.count));
        let mut moves = moves.iter().peekable();
        for (&StateWrite { entity, kind, value }, earlier) in states.writes.iter().zip(0..) {
            while let Some(next) = moves.next_if(|next| next.after <= earlier) {
                apply_move(next, entities);
            }
            if let Some(entity) = slot_for(entity, value.is_some(), entities) {
                self.states.copy_from(states, StateWrite { entity, kind, value });
            }
            if value.is_some() {
                metrics.count_set(kind as usize);
            }
        }
        moves.for_each(|next| apply_move(next, entities));
    }
}

fn apply_move(&Move { entity, space, at, .. }: &Move, entities: &mut Entities) {
    if entities.has_just_ended(entity) {
        entities.move_ended(entity, space, at);
    } else {
        entities.update(entity, |entity| entity.move_to(space, at));
    }
}

fn slot_for(entity: EntityId, is_set: bool, entities: &mut Entities) -> Option<EntitySlot> {
    let is_wanted = if is_set {
        !entities.has_just_ended(entity)
    } else {
        entities.living(entity).and_then(Entity::slot).is_some()
    };
    is_wanted.then(|| entities.update_with_slot(entity, |_| {}))
}
