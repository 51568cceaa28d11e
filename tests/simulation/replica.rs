//! One client's replica. All that it is told must have been true in the tick that told it.

use std::collections::VecDeque;

use subs_runtime::Replica;
use subs_runtime::prelude::*;

use crate::creatures::View;
use crate::events::{Body, Events, Gear, Purse};
use crate::trace::{Seen, Trace};

#[derive(Debug, Default)]
pub(crate) struct CheckedReplica {
    replica: Replica<Events>,
    /// What it should hold after each tick, from the last that it has heard of.
    views: VecDeque<(u64, View)>,
}

impl CheckedReplica {
    pub(crate) fn expect(&mut self, tick: u64, view: View) {
        self.views.push_back((tick, view));
    }

    pub(crate) fn holds(&self, entity: EntityId) -> bool {
        self.replica.entities().any(|held| held == entity)
    }

    pub(crate) fn entities(&self) -> usize {
        self.replica.entities().len()
    }

    fn states(&self, entity: EntityId) -> Vec<Events> {
        let states = [
            self.replica.get::<Body>(entity).cloned().map(Events::Body),
            self.replica.get::<Gear>(entity).cloned().map(Events::Gear),
            self.replica.get::<Purse>(entity).cloned().map(Events::Purse),
        ];
        states.into_iter().flatten().collect()
    }

    pub(crate) fn is_like(&self, view: &View) -> bool {
        self.replica.entities().eq(view.keys().copied())
            && view.iter().all(|(&entity, states)| self.states(entity) == *states)
    }

    /// `id` is that of its connection.
    pub(crate) fn apply(&mut self, id: usize, incoming: &Incoming<Events>, trace: &Trace) {
        let (Incoming::Entered { tick, .. }
        | Incoming::Changed { tick, .. }
        | Incoming::Removed { tick, .. }
        | Incoming::Exited { tick, .. }
        | Incoming::ViewComplete { tick, .. }) = *incoming
        else {
            panic!("unexpected {incoming:?}");
        };
        while self.views.pop_front_if(|(of, _)| *of < tick).is_some() {}
        let view = self.views.front().filter(|(of, _)| *of == tick);
        let (_, view) =
            view.unwrap_or_else(|| panic!("#{id}: {incoming:?} is of no tick that is due"));
        let (seen, is_true) = match incoming {
            Incoming::Entered { entity, states, .. } => {
                (Seen::Entry, !self.holds(*entity) && view.get(entity) == Some(states))
            }
            Incoming::Changed { entity, state, .. } => {
                let is_routed = view.get(entity).is_some_and(|states| states.contains(state));
                (Seen::Change, self.holds(*entity) && is_routed)
            }
            Incoming::Removed { entity, state, .. } => {
                let has =
                    |states: &[Events]| states.iter().any(|of| of.descriptor().name == state.name);
                let is_gone = view.get(entity).is_some_and(|states| !has(states));
                (Seen::Removal, has(&self.states(*entity)) && is_gone)
            }
            // It may have waited behind events, while the entity came back.
            Incoming::Exited { entity, .. } => (Seen::Exit, self.holds(*entity)),
            _ => (Seen::ViewComplete, view.keys().all(|&entity| self.holds(entity))),
        };
        assert!(is_true, "#{id}: {incoming:?} is not true of {view:?} and {:?}", self.replica);
        self.replica.apply(incoming);
        trace.count(seen, true);
        trace.observe((id, tick, seen as usize, self.entities()));
    }
}
