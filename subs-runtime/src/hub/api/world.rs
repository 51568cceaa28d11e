//! The hub's methods for saying where everything is, who owns it, and who is in which group.

use super::hub::Hub;
use crate::codec::EntityId;
use crate::hub::world::{NetId, Place, is_built_in};
use crate::schema::{Group, GroupKey, Point, SpaceId};
use crate::wire::SessionId;

impl<Events, Commands, Auth> Hub<Events, Commands, Auth> {
    /// Counts a call that is ignored because its arguments are not `valid`.
    #[inline]
    pub(super) fn accepts(&mut self, valid: bool) -> bool {
        if !valid {
            self.state.metrics.hub.ignored_calls += 1;
        }
        valid
    }

    /// Does what emitter 0 has written so far. It is the hub's own worker, so its calls and the
    /// hub's are in one order.
    #[inline]
    pub(super) fn take_own_writes(&mut self) {
        if self.emitter.has_writes() {
            self.state.writes.take(
                &self.emitter,
                &mut self.state.entities,
                &mut self.state.metrics,
            );
        }
    }

    /// Registers `entity` without a position, unless it is registered already.
    pub fn spawn(&mut self, entity: EntityId) {
        if self.accepts(entity != EntityId::NONE) {
            self.state.entities.update(entity, |_| {});
        }
    }

    /// Moves `entity` to `point` within its space, registering it if need be. An entity starts in
    /// the default space.
    ///
    /// A point that is not finite is ignored and counted.
    #[inline]
    pub fn place(&mut self, entity: EntityId, point: impl Point) {
        self.relocate(entity, None, point.coordinates());
    }

    /// As [`place`](Self::place), but into `space`.
    #[inline]
    pub fn place_in(&mut self, entity: EntityId, space: SpaceId, point: impl Point) {
        self.relocate(entity, Some(space), point.coordinates());
    }

    #[inline]
    fn relocate(&mut self, entity: EntityId, space: Option<SpaceId>, at: [f32; 3]) {
        if self.accepts(entity != EntityId::NONE && Place { at, ..Place::default() }.is_finite()) {
            self.take_own_writes();
            self.state.entities.update(entity, |entity| entity.move_to(space, at));
        }
    }

    /// Ends `entity` when this tick ends. Until then it keeps its net id, position and owner, so
    /// that the killing blow arrives; those who hold it are told of its exit after that.
    ///
    /// If its id is registered again in this tick, the newcomer takes over, with a new net id,
    /// when the tick ends.
    pub fn despawn(&mut self, entity: EntityId) {
        self.take_own_writes();
        self.state.entities.despawn(entity);
    }

    /// The number by which clients know `entity`, if it is registered.
    pub fn net_id(&self, entity: EntityId) -> Option<NetId> {
        self.state.entities.get(entity).map(|entity| entity.net_id)
    }

    /// Makes `session` the one owner of `entity`, registering it if need be.
    pub fn set_owner(&mut self, entity: EntityId, session: SessionId) {
        if self.state.views.contains(session) && self.accepts(entity != EntityId::NONE) {
            self.state.entities.update(entity, |entity| entity.owner = Some(session));
        }
    }

    /// Leaves `entity` with no owner.
    pub fn clear_owner(&mut self, entity: EntityId) {
        self.state.entities.update_living(entity, |entity| entity.owner = None);
    }

    /// The session that owns `entity`: the one whose commands may move it.
    pub fn owner(&self, entity: EntityId) -> Option<SessionId> {
        self.state.entities.get(entity)?.owner.filter(|&owner| self.state.views.contains(owner))
    }

    /// Adds `session` to `group`, from this tick on. A session may be in many.
    ///
    /// The members of [`Everyone`](crate::Everyone) and of a `SessionId` are fixed: joining or
    /// leaving one is ignored and counted.
    pub fn join_group(&mut self, session: SessionId, group: impl Group) {
        let group = GroupKey::of(&group);
        if self.state.views.contains(session) && self.accepts(!is_built_in(&group)) {
            self.state.groups.join(session, group);
        }
    }

    /// Takes `session` out of `group` when this tick ends, so that this tick's events reach it.
    /// This tick's frame already takes the group's states and shown entities away.
    pub fn leave_group(&mut self, session: SessionId, group: impl Group) {
        let group = GroupKey::of(&group);
        if self.state.views.contains(session) && self.accepts(!is_built_in(&group)) {
            self.state.groups.leave_after_tick(session, group);
        }
    }
}
