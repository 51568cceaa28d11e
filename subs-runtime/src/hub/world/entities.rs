//! The game's entities: their net ids, positions and owners.

use std::fmt;
use std::num::NonZeroU64;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::place::Place;
use crate::codec::EntityId;
use crate::wire::SessionId;

/// The number by which every client knows an entity: what an [`EntityId`] in a received event holds.
///
/// Net ids count up from 1, stay below 2^53, and are never reissued.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NetId(NonZeroU64);

impl NetId {
    /// The number, for the game's own state blocks.
    pub const fn get(self) -> u64 {
        self.0.get()
    }
}

impl fmt::Display for NetId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Entity {
    pub net_id: NetId,
    pub place: Option<Place>,
    /// May be stale: a session that leaves is not looked for here.
    pub owner: Option<SessionId>,
    despawned: bool,
    /// The entity that was changed after it, the last time.
    next: Hint,
}

/// Where an entity last lay in the table. Looking there first is far quicker than hashing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hint(u32);

/// Lies in the order of registration, which is about the order in which a game moves its entities.
type Table = IndexMap<EntityId, Entity, FxBuildHasher>;

#[derive(Default)]
pub(crate) struct Entities {
    current: Table,
    by_net_id: FxHashMap<u64, EntityId>,
    /// Despawned in this tick. They stay in `current` until it ends.
    despawned: Vec<EntityId>,
    /// Registered under the id of one of `despawned`. They take over when the tick ends.
    successors: Table,
    issued: u64,
    last_changed: usize,
    /// The entity of every net id ever issued, in order. Only a test hub pays for this.
    history: Option<Vec<EntityId>>,
}

impl Entities {
    pub(crate) fn len(&self) -> usize {
        self.current.len()
    }

    #[inline]
    pub(crate) fn get(&self, id: EntityId) -> Option<&Entity> {
        self.current.get(&id)
    }

    /// Where `id` lies in `current`, which is often where `hint` says.
    #[inline]
    fn locate(&self, id: EntityId, hint: Hint) -> Option<usize> {
        match self.current.get_index(hint.0 as usize) {
            Some((&there, _)) if there == id => Some(hint.0 as usize),
            _ => self.current.get_index_of(&id),
        }
    }

    #[inline]
    pub(crate) fn place_of(&self, id: EntityId, hint: &mut Hint) -> Option<Place> {
        let index = self.locate(id, *hint)?;
        *hint = Hint(index as u32);
        self.current[index].place
    }

    /// Brings entities into the cache. In a loop this short, the waits for memory overlap.
    pub(crate) fn fetch(&self, ids: &[EntityId]) {
        ids.iter().for_each(|&id| _ = std::hint::black_box(self.wire_id(id)));
    }

    /// What stands for `id` on the wire.
    #[inline]
    pub(crate) fn wire_id(&self, id: EntityId) -> u64 {
        self.get(id).map_or(0, |entity| entity.net_id.get())
    }

    pub(crate) fn named_by(&self, net_id: u64) -> EntityId {
        self.by_net_id.get(&net_id).copied().unwrap_or(EntityId::NONE)
    }

    /// Starts keeping the history, if need be, from the entities that there are now.
    pub(crate) fn history(&mut self) -> &[EntityId] {
        self.history.get_or_insert_with(|| {
            let mut history = vec![EntityId::NONE; self.issued as usize];
            for (&id, entity) in self.current.iter().chain(&self.successors) {
                history[entity.net_id.get() as usize - 1] = id;
            }
            history
        })
    }

    /// Changes the living entity with this id, which is registered if there is none.
    #[inline]
    pub(crate) fn update(&mut self, id: EntityId, change: impl FnOnce(&mut Entity)) {
        match self.locate_next(id).map(|index| &mut self.current[index]) {
            Some(entity) if !entity.despawned => change(entity),
            _ => change(self.register(id)),
        }
    }

    /// As `locate`, for a change. A game goes through its entities in much the same order each tick.
    #[inline]
    fn locate_next(&mut self, id: EntityId) -> Option<usize> {
        let last = self.current.get_index(self.last_changed);
        let index = self.locate(id, last.map(|(_, last)| last.next).unwrap_or_default())?;
        let last = std::mem::replace(&mut self.last_changed, index);
        if let Some((_, last)) = self.current.get_index_mut(last) {
            last.next = Hint(index as u32);
        }
        Some(index)
    }

    /// The living entity with this id, if there is one.
    pub(crate) fn living(&mut self, id: EntityId) -> Option<&mut Entity> {
        self.current
            .get_mut(&id)
            .filter(|entity| !entity.despawned)
            .or_else(|| self.successors.get_mut(&id))
    }

    fn register(&mut self, id: EntityId) -> &mut Entity {
        let taken = self.current.contains_key(&id);
        let table = if taken { &mut self.successors } else { &mut self.current };
        table.entry(id).or_insert_with(|| {
            let net_id = NetId(NonZeroU64::MIN.saturating_add(self.issued));
            self.issued += 1;
            if !taken {
                self.by_net_id.insert(net_id.get(), id);
            }
            if let Some(history) = &mut self.history {
                history.push(id);
            }
            Entity { net_id, place: None, owner: None, despawned: false, next: Hint::default() }
        })
    }

    pub(crate) fn despawn(&mut self, id: EntityId) {
        match self.current.get_mut(&id) {
            Some(entity) if entity.despawned => drop(self.successors.swap_remove(&id)),
            Some(entity) => {
                entity.despawned = true;
                self.despawned.push(id);
            }
            None => {}
        }
    }

    pub(crate) fn any_despawned(&self) -> bool {
        !self.despawned.is_empty()
    }

    pub(crate) fn end_tick(&mut self) {
        for id in self.despawned.drain(..) {
            if let Some(entity) = self.current.swap_remove(&id) {
                self.by_net_id.remove(&entity.net_id.get());
            }
            if let Some(successor) = self.successors.swap_remove(&id) {
                self.by_net_id.insert(successor.net_id.get(), id);
                self.current.insert(id, successor);
            }
        }
    }
}
