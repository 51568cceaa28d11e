//! What each session sees, by the slot in its id.

use super::entities::Entities;
use super::interest::{Interest, Sight};
use super::place::Place;
use super::view::{Followed, FurtherView, View};
use crate::util::growth;
use crate::wire::SessionId;

/// The most viewpoints that one session has.
pub(crate) const MAX_VIEWPOINTS: usize = 16;

/// What few sessions have, and so is kept out of their views.
#[derive(Default)]
struct Extras {
    /// That of the first viewpoint.
    margin: f32,
    further: Vec<FurtherView>,
}

#[derive(Default)]
pub(crate) struct Views {
    views: Vec<View>,
    followed: Vec<Followed>,
    /// Only as long as is needed. An entry counts if its view `has_extras`.
    extras: Vec<Extras>,
    /// Whether any session has ever followed an entity, or seen the whole world. Until then the
    /// tick does no work for those.
    has_followers: bool,
    has_further: bool,
    pub has_spectators: bool,
}

impl Views {
    pub(crate) fn by_slot(&self) -> &[View] {
        &self.views
    }

    pub(crate) fn slots(&self) -> usize {
        self.views.len()
    }

    #[inline]
    fn view(&self, id: SessionId) -> Option<&View> {
        self.views.get(id.slot()).filter(|view| view.is_of(id))
    }

    /// The margin of the first viewpoint of the session in `slot`, and its further viewpoints.
    #[inline]
    pub(crate) fn extras(&self, slot: usize) -> (f32, &[FurtherView]) {
        match self.extras.get(slot).filter(|_| self.views[slot].has_extras) {
            Some(extras) => (extras.margin, &extras.further),
            None => (0.0, &[]),
        }
    }

    /// The viewpoints that the session in `slot` has now, each with its margin.
    #[inline]
    pub(crate) fn viewpoints(&self, slot: usize) -> impl Iterator<Item = (&View, f32)> {
        let (margin, further) = self.extras(slot);
        let further = further.iter().map(|further| (&further.view, further.margin));
        let all = std::iter::once((&self.views[slot], margin)).chain(further);
        all.filter(|(view, _)| view.has_viewpoint())
    }

    /// Every session's further viewpoints, each with the session's slot.
    pub(crate) fn further(&self) -> impl Iterator<Item = (usize, &View)> {
        let slots = 0..if self.has_further { self.extras.len() } else { 0 };
        slots.flat_map(|slot| self.extras(slot).1.iter().map(move |further| (slot, &further.view)))
    }

    /// Whether, were the tick to end now, one of the session's viewpoints would be within its
    /// `reach` of something that lies at `place`, or nowhere.
    pub(crate) fn is_near(
        &self,
        id: SessionId,
        place: Option<Place>,
        entities: &Entities,
        reach: impl Fn(&View) -> f32,
    ) -> bool {
        let Some(&first) = self.view(id) else {
            return false;
        };
        let further =
            self.extras(id.slot()).1.iter().map(|further| (further.view, further.followed));
        let mut views = std::iter::once((first, self.followed[id.slot()])).chain(further);
        views.any(|(mut view, mut followed)| {
            view.catch_up(&mut followed, entities);
            view.is_near(place, reach(&view))
        })
    }

    #[inline(always)]
    pub(crate) fn set_interest(&mut self, id: SessionId, interest: Interest) {
        let Some(view) = self.views.get_mut(id.slot()).filter(|view| view.is_of(id)) else {
            return;
        };
        if interest.sight == Sight::Seeking {
            view.follow(interest, &mut self.followed[id.slot()]);
            self.has_followers = true;
        } else {
            view.set(interest);
        }
        if interest.sight == Sight::World {
            self.has_spectators = true;
        }
        view.has_extras = false;
        if interest.margin > 0.0 {
            let extras = self.add_extras(id.slot());
            extras.margin = interest.margin;
            extras.further.clear();
        }
    }

    fn add_extras(&mut self, slot: usize) -> &mut Extras {
        if self.extras.len() <= slot {
            growth::extend(&mut self.extras, slot + 1);
        }
        self.views[slot].has_extras = true;
        &mut self.extras[slot]
    }

    /// Gives a session that is here from 1 to `MAX_VIEWPOINTS` interests that have viewpoints.
    pub(crate) fn set_viewpoints(&mut self, id: SessionId, interests: &[Interest]) {
        let slot = id.slot();
        // A follower keeps its last viewpoint, wherever in the list it has moved to.
        let mut earlier = [FurtherView::default(); MAX_VIEWPOINTS];
        earlier[0] =
            FurtherView { view: self.views[slot], margin: 0.0, followed: self.followed[slot] };
        let further = self.extras(slot).1;
        earlier[1..][..further.len()].copy_from_slice(further);
        let mut viewpoints = interests.iter().map(|&interest| {
            let is_same = |known: &&FurtherView| {
                known.view.sight == Sight::Following && known.followed.entity == interest.followed
            };
            let fresh = FurtherView { view: View::of(id), ..FurtherView::default() };
            let FurtherView { mut view, mut followed, .. } =
                earlier.iter().find(is_same).copied().unwrap_or(fresh);
            if interest.sight == Sight::Seeking {
                view.follow(interest, &mut followed);
            } else {
                view.set(interest);
            }
            FurtherView { view, followed, margin: interest.margin }
        });
        let Some(first) = viewpoints.next() else { return };
        (self.views[slot], self.followed[slot]) = (first.view, first.followed);
        let extras = self.add_extras(slot);
        extras.margin = first.margin;
        extras.further.clear();
        extras.further.extend(viewpoints);
        self.has_further |= interests.len() > 1;
        self.has_followers |= interests.iter().any(|interest| interest.sight == Sight::Seeking);
    }

    /// Moves each follower to where its entity is.
    pub(crate) fn catch_up(&mut self, entities: &Entities) {
        if self.has_followers {
            for (view, followed) in self.views.iter_mut().zip(&mut self.followed) {
                view.catch_up(followed, entities);
            }
        }
        if self.has_further {
            for further in self.extras.iter_mut().flat_map(|extras| &mut extras.further) {
                further.view.catch_up(&mut further.followed, entities);
            }
        }
    }

    #[inline]
    pub(crate) fn contains(&self, id: SessionId) -> bool {
        self.view(id).is_some()
    }

    /// Whether owner and group events reach the session.
    #[inline]
    pub(crate) fn hears_private(&self, id: SessionId) -> bool {
        self.view(id).is_some_and(|view| view.sight != Sight::None)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = SessionId> {
        self.views.iter().enumerate().filter_map(|(slot, view)| view.session(slot))
    }

    /// Does nothing for a session that is here already.
    pub(crate) fn admit(&mut self, id: SessionId) {
        if self.slots() <= id.slot() {
            growth::extend(&mut self.views, id.slot() + 1);
            growth::extend(&mut self.followed, id.slot() + 1);
        }
        if !self.contains(id) {
            self.views[id.slot()] = View::of(id);
        }
    }

    pub(crate) fn remove(&mut self, id: SessionId) {
        if self.contains(id) {
            self.views[id.slot()] = View::default();
        }
    }
}
