//! What each session sees, by the slot in its id.

use super::entities::Entities;
use super::interest::{Interest, Sight};
use super::view::{Followed, View};
use crate::util::growth;
use crate::wire::SessionId;

#[derive(Default)]
pub(crate) struct Views {
    views: Vec<View>,
    followed: Vec<Followed>,
    /// Whether any session has ever followed an entity, or seen the whole world. Until then the
    /// tick does no work for those.
    has_followers: bool,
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

    /// The session's view, as it would be if the tick ended now.
    pub(crate) fn current_view(&self, id: SessionId, entities: &Entities) -> Option<View> {
        let (mut view, mut followed) = (*self.view(id)?, self.followed[id.slot()]);
        view.catch_up(&mut followed, entities);
        Some(view)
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
    }

    /// Moves each follower to where its entity is.
    pub(crate) fn catch_up(&mut self, entities: &Entities) {
        if self.has_followers {
            for (view, followed) in self.views.iter_mut().zip(&mut self.followed) {
                view.catch_up(followed, entities);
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
