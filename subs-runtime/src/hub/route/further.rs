//! Finds what sessions see from their viewpoints after the first.

use super::nearby::{Nearby, Searcher};
use super::routes::Routes;
use crate::hub::world::{View, Views};
use crate::util::simd::Lanes;

#[derive(Default)]
pub(crate) struct FurtherViews {
    /// Made when a session first has two viewpoints.
    nearby: Option<Box<(Nearby, Searcher)>>,
    views: Vec<View>,
    /// The slot of each view's session.
    slots: Vec<usize>,
    found: Vec<(u32, usize)>,
}

impl FurtherViews {
    /// Files what they see as if it were addressed to their sessions.
    pub(crate) fn route(&mut self, views: &Views, routes: &mut Routes, lanes: Lanes) {
        self.views.clear();
        self.slots.clear();
        for (slot, view) in views.further() {
            self.views.push(*view);
            self.slots.push(slot);
        }
        if self.views.is_empty() {
            return;
        }
        let (nearby, searcher) = &mut **self.nearby.get_or_insert_default();
        let cells = nearby.arrange(&self.views, routes, lanes, false);
        searcher.search(cells, routes, lanes, &mut |matches| {
            for (index, events) in matches.iter() {
                self.found.extend(events.iter().map(|&event| (event, self.slots[index])));
            }
        });
        self.found.drain(..).for_each(|(event, slot)| routes.add_overlapping(event, slot));
    }
}
