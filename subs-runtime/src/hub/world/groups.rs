//! Which sessions are in which groups.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::schema::GroupKey;
use crate::wire::SessionId;

#[derive(Default)]
pub(crate) struct Groups {
    members: FxHashMap<GroupKey, FxHashSet<SessionId>>,
    memberships: FxHashMap<SessionId, FxHashSet<GroupKey>>,
    /// Members until the tick ends, so that this tick's events reach them.
    leaving: FxHashSet<(SessionId, GroupKey)>,
}

impl Groups {
    pub(crate) fn join(&mut self, session: SessionId, group: GroupKey) {
        self.leaving.remove(&(session, group));
        self.members.entry(group).or_default().insert(session);
        self.memberships.entry(session).or_default().insert(group);
    }

    pub(crate) fn leave_after_tick(&mut self, session: SessionId, group: GroupKey) {
        self.leaving.insert((session, group));
    }

    pub(crate) fn members(&self, group: &GroupKey) -> impl Iterator<Item = SessionId> {
        self.members.get(group).into_iter().flatten().copied()
    }

    pub(crate) fn remove_session(&mut self, session: SessionId) {
        for group in self.memberships.remove(&session).into_iter().flatten() {
            remove(&mut self.members, group, session);
        }
    }

    pub(crate) fn end_tick(&mut self) {
        for (session, group) in self.leaving.drain() {
            remove(&mut self.members, group, session);
            remove(&mut self.memberships, session, group);
        }
    }
}

/// Removes `value` from the set under `key`, and the set itself once it is empty.
fn remove<K: Eq + std::hash::Hash, V: Eq + std::hash::Hash>(
    sets: &mut FxHashMap<K, FxHashSet<V>>,
    key: K,
    value: V,
) {
    if sets.get_mut(&key).is_some_and(|set| set.remove(&value) && set.is_empty()) {
        sets.remove(&key);
    }
}
