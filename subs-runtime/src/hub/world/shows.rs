//! Which entities are shown to which groups.

use rustc_hash::{FxHashMap, FxHashSet};

use super::entity::EntitySlot;
use super::groups::remove;
use crate::schema::GroupKey;

#[derive(Default)]
pub(crate) struct Shows {
    by_group: FxHashMap<GroupKey, FxHashSet<EntitySlot>>,
    by_entity: FxHashMap<EntitySlot, FxHashSet<GroupKey>>,
}

impl Shows {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.by_group.is_empty()
    }

    pub(crate) fn show(&mut self, entity: EntitySlot, group: GroupKey) {
        self.by_group.entry(group).or_default().insert(entity);
        self.by_entity.entry(entity).or_default().insert(group);
    }

    pub(crate) fn unshow(&mut self, entity: EntitySlot, group: GroupKey) {
        remove(&mut self.by_group, group, entity);
        remove(&mut self.by_entity, entity, group);
    }

    pub(crate) fn entities_of(
        &self,
        group: &GroupKey,
    ) -> impl Iterator<Item = EntitySlot> + use<'_> {
        self.by_group.get(group).into_iter().flatten().copied()
    }

    #[inline]
    pub(crate) fn groups_of(&self, entity: Option<EntitySlot>) -> impl Iterator<Item = &GroupKey> {
        entity.and_then(|entity| self.by_entity.get(&entity)).into_iter().flatten()
    }

    pub(crate) fn remove_entity(&mut self, entity: EntitySlot) {
        for group in self.by_entity.remove(&entity).into_iter().flatten() {
            remove(&mut self.by_group, group, entity);
        }
    }

    pub(crate) fn remove_group(&mut self, group: GroupKey) {
        for entity in self.by_group.remove(&group).into_iter().flatten() {
            remove(&mut self.by_entity, entity, group);
        }
    }
}
