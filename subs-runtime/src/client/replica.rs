//! A ready store for what a client holds.

use std::collections::{BTreeMap, btree_map};
use std::marker::PhantomData;

use super::incoming::Incoming;
use crate::codec::EntityId;
use crate::schema::{Contains, EventSet, NetState};

/// The entities that a client holds, with their states: a store for a game that has none.
///
/// Give it all that one connection receives. A new connection starts with a new replica.
///
/// ```
/// use subs_runtime::prelude::*;
/// use subs_runtime::{Replica, testing::TestHub};
///
/// #[derive(Clone, Debug, PartialEq, NetState)]
/// #[route_to_known]
/// struct Health(u8);
///
/// #[derive(Clone, EventSet)]
/// enum Events {
///     Health(Health),
/// }
///
/// let mut hub = TestHub::<Events>::new(Config::default());
/// let (player, ogre) = (hub.join(), EntityId::new(1));
/// hub.set_interest(player, Interest::world());
/// hub.set(ogre, &Health(80));
/// hub.tick();
///
/// let mut replica = Replica::new();
/// hub.received(player).iter().for_each(|incoming| replica.apply(incoming));
/// assert_eq!(replica.get::<Health>(ogre), Some(&Health(80)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replica<Events> {
    /// Each entity's states are in the order of the set, so that equal contents are equal.
    entities: BTreeMap<EntityId, Vec<Events>>,
}

impl<Events> Default for Replica<Events> {
    fn default() -> Self {
        Self { entities: BTreeMap::new() }
    }
}

impl<Events: EventSet> Replica<Events> {
    /// One that holds nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes in an entry, change, removal or exit, and passes over anything else.
    pub fn apply(&mut self, incoming: &Incoming<Events>)
    where
        Events: Clone,
    {
        match incoming {
            Incoming::Entered { entity, states, .. } => {
                self.entities.insert(*entity, states.clone());
            }
            Incoming::Changed { entity, state, .. } => {
                let Some(states) = self.entities.get_mut(entity) else { return };
                match states.binary_search_by_key(&state.variant().0, |held| held.variant().0) {
                    Ok(place) => states[place].clone_from(state),
                    Err(place) => states.insert(place, state.clone()),
                }
            }
            Incoming::Removed { entity, state, .. } => {
                let Some(states) = self.entities.get_mut(entity) else { return };
                states.retain(|held| held.descriptor().name != state.name);
            }
            Incoming::Exited { entity, .. } => drop(self.entities.remove(entity)),
            _ => {}
        }
    }

    /// The state `S` of `entity`, if it is held and has one.
    pub fn get<S: NetState + 'static>(&self, entity: EntityId) -> Option<&S>
    where
        Events: Contains<S>,
    {
        find(self.entities.get(&entity)?)
    }

    /// Every held entity that has the state `S`, with that state, in the order of their ids.
    pub fn iter<S: NetState + 'static>(&self) -> ReplicaIter<'_, Events, S>
    where
        Events: Contains<S>,
    {
        ReplicaIter { entities: self.entities.iter(), state: PhantomData }
    }

    /// Every held entity, in the order of their ids.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = EntityId> {
        self.entities.keys().copied()
    }
}

/// What [`Replica::iter`] gives.
// With `impl Iterator`, rustc would report a wrong `S` again at each use of the result.
#[derive(Debug)]
pub struct ReplicaIter<'a, Events, S> {
    entities: btree_map::Iter<'a, EntityId, Vec<Events>>,
    state: PhantomData<fn() -> S>,
}

impl<'a, Events: EventSet, S: 'static> Iterator for ReplicaIter<'a, Events, S> {
    type Item = (EntityId, &'a S);

    fn next(&mut self) -> Option<Self::Item> {
        self.entities.find_map(|(&entity, states)| Some((entity, find(states)?)))
    }
}

fn find<S: 'static>(states: &[impl EventSet]) -> Option<&S> {
    states.iter().find_map(|state| state.variant().1.downcast_ref())
}
