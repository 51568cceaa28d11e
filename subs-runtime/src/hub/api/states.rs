//! Setting typed state.

use super::hub::Hub;
use crate::codec::EntityId;
use crate::hub::emit::StateWrite;
use crate::hub::tick::TickState;
use crate::hub::world::Entity;
use crate::schema::{Contains, EventSet, NetState};
use crate::wire::SessionId;

impl<Events: EventSet, Commands: EventSet, Auth> Hub<Events, Commands, Auth> {
    /// Replaces `entity`'s state of this type, registering it if need be. A state with a
    /// `position` also moves it.
    ///
    /// Equal bytes are no change and send nothing, so a game may set everything on every tick. A
    /// value that cannot be sent is dropped and counted, and the entity stays as it was; see
    /// [`drop_stats`](Self::drop_stats).
    #[inline]
    pub fn set<S: NetState>(&mut self, entity: EntityId, state: &S)
    where
        Events: Contains<S>,
    {
        if !self.accepts(entity != EntityId::NONE) {
            return;
        }
        self.take_own_writes();
        let (TickState { writes, entities, metrics, .. }, kind) = (&mut self.state, Events::INDEX);
        match writes.states.capture(state) {
            Ok((value, at)) => {
                let entity = entities.update_with_slot(entity, |entity| {
                    at.inspect(|&at| entity.move_to(None, at));
                });
                writes.states.writes.push(StateWrite {
                    entity,
                    kind: kind as u32,
                    value: Some(value),
                });
                writes.bound();
                metrics.count_set(kind);
            }
            Err(cause) => metrics.count_drops(kind, cause, 1),
        }
    }

    /// Takes the state `S` away from `entity`. Its position stays.
    pub fn unset<S: NetState>(&mut self, entity: EntityId)
    where
        Events: Contains<S>,
    {
        self.take_own_writes();
        let TickState { writes, entities, .. } = &mut self.state;
        if entities.living(entity).and_then(Entity::slot).is_some() {
            let entity = entities.update_with_slot(entity, |_| {});
            writes.states.writes.push(StateWrite {
                entity,
                kind: Events::INDEX as u32,
                value: None,
            });
            writes.bound();
        }
    }

    /// Whether `entity`'s entry has been handed to the link of `session`, and no exit since: what
    /// the check of a command that names an entity needs.
    pub fn holds(&self, session: SessionId, entity: EntityId) -> bool {
        let TickState { views, holdings, entities, .. } = &self.state;
        let holdings = holdings.get(session.slot()).filter(|_| views.contains(session));
        holdings.zip(entities.get(entity)).is_some_and(|(holdings, entity)| holdings.holds(entity))
    }
}
