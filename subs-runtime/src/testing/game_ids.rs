//! Gives entries, changes and exits the game's ids.
//!
//! Two lives of one id have different net ids, so a real client may hold both for a moment. Under
//! one id they must not overlap, so what comes for the later waits until the earlier has exited.

use std::collections::HashMap;

use crate::client::Incoming;
use crate::codec::EntityId;

pub(super) struct GameIds<Events> {
    /// The net id of each held entity, by the game's id.
    held: HashMap<EntityId, EntityId>,
    waiting: Vec<Incoming<Events>>,
}

impl<Events> GameIds<Events> {
    pub(super) fn new() -> Self {
        Self { held: HashMap::new(), waiting: Vec::new() }
    }

    /// Adds `incoming` to `out` unless it must wait, and after it all that waited for it.
    pub(super) fn pass(
        &mut self,
        mut incoming: Incoming<Events>,
        resolve: &dyn Fn(u64) -> EntityId,
        out: &mut Vec<Incoming<Events>>,
    ) {
        let is_exit = matches!(incoming, Incoming::Exited { .. });
        match &mut incoming {
            Incoming::Entered { entity, .. }
            | Incoming::Changed { entity, .. }
            | Incoming::Removed { entity, .. }
            | Incoming::Exited { entity, .. } => {
                let id = resolve(entity.get());
                if *self.held.entry(id).or_insert(*entity) != *entity {
                    return self.waiting.push(incoming);
                }
                *entity = id;
                out.push(incoming);
                if is_exit {
                    self.held.remove(&id);
                    let waiting = std::mem::take(&mut self.waiting);
                    waiting.into_iter().for_each(|incoming| self.pass(incoming, resolve, out));
                }
            }
            Incoming::ViewComplete { .. } if !self.waiting.is_empty() => {
                self.waiting.push(incoming);
            }
            _ => out.push(incoming),
        }
    }
}
