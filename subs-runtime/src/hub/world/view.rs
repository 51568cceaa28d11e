//! A session's interest as routing reads it.

use super::entities::Entities;
use super::entity::Hint;
use super::interest::{Interest, Sight};
use super::place::Place;
use crate::codec::EntityId;
use crate::schema::SpaceId;
use crate::wire::SessionId;

/// Every tick writes and reads all views, so each is kept to half a cache line.
#[derive(Clone, Copy, Default)]
pub(crate) struct View {
    /// With `at`, meaningful if `sight` is `Fixed` or `Following`.
    pub space: SpaceId,
    pub at: [f32; 3],
    pub radius: f32,
    /// Of the session's id.
    generation: u32,
    occupied: bool,
    pub sight: Sight,
    /// Whether its session has a margin or further viewpoints.
    pub(super) has_extras: bool,
}

const _: () = assert!(size_of::<View>() == 32);

/// The entity that a view follows, if its sight is `Seeking` or `Following`.
#[derive(Clone, Copy, Default)]
pub(crate) struct Followed {
    pub(super) entity: EntityId,
    hint: Hint,
}

/// One of a session's viewpoints after its first.
#[derive(Clone, Copy, Default)]
pub(crate) struct FurtherView {
    pub view: View,
    pub margin: f32,
    pub(super) followed: Followed,
}

impl View {
    pub(crate) fn of(session: SessionId) -> Self {
        Self { generation: session.generation(), occupied: true, ..Self::default() }
    }

    /// Whose it is, given that it lies in `slot`.
    pub(crate) fn session(&self, slot: usize) -> Option<SessionId> {
        self.occupied.then(|| SessionId::new(slot as u32, self.generation))
    }

    /// Whether the view in `session`'s slot is still that session's.
    #[inline]
    pub(crate) fn is_of(&self, session: SessionId) -> bool {
        self.occupied && self.generation == session.generation()
    }

    #[inline]
    pub(crate) fn has_viewpoint(&self) -> bool {
        matches!(self.sight, Sight::Following | Sight::Fixed)
    }

    /// Whether its viewpoint is within `radius` of something that lies at `place`, or nowhere.
    pub(crate) fn is_near(&self, place: Option<Place>, radius: f32) -> bool {
        let viewpoint = Place { space: self.space, at: self.at };
        self.sight == Sight::World
            || self.has_viewpoint()
                && place.is_some_and(|place| place.is_within(radius, &viewpoint))
    }

    #[inline]
    pub(crate) fn set(&mut self, interest: Interest) {
        let Interest { sight, viewpoint: Place { space, at }, radius, .. } = interest;
        (self.sight, self.space, self.at, self.radius) = (sight, space, at, radius);
    }

    /// As `set`, for an interest that follows. If only the radius changes, the viewpoint is kept.
    #[inline]
    pub(crate) fn follow(&mut self, interest: Interest, followed: &mut Followed) {
        if self.sight == Sight::Following && followed.entity == interest.followed {
            self.radius = interest.radius;
        } else {
            self.set(interest);
            followed.entity = interest.followed;
        }
    }

    /// Moves a follower to where its entity is.
    #[inline]
    pub(crate) fn catch_up(&mut self, followed: &mut Followed, entities: &Entities) {
        if matches!(self.sight, Sight::Seeking | Sight::Following)
            && let Some(place) = entities.place_of(followed.entity, &mut followed.hint)
        {
            (self.sight, self.space, self.at) = (Sight::Following, place.space, place.at);
        }
    }
}
