//! What a session sees.

use super::place::{Place, is_radius};
use crate::codec::EntityId;
use crate::schema::{Point, SpaceId};

/// What a session sees and hears; give it to [`Hub::set_interest`](crate::Hub::set_interest).
///
/// Every session hears broadcasts and its own `emit_to`. With any interest but
/// [`none`](Self::none), it also hears owner and group events, and holds the entities that it owns
/// or is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interest {
    pub(crate) sight: Sight,
    /// Meaningful if `sight` is `Fixed`.
    pub(crate) viewpoint: Place,
    pub(crate) radius: f32,
    pub(crate) margin: f32,
    pub(crate) followed: EntityId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Sight {
    #[default]
    None,
    Blind,
    World,
    /// Follows an entity that has had no position yet.
    Seeking,
    Following,
    Fixed,
}

impl Interest {
    /// Sees nothing, holds nothing, and hears no owner or group events. Every session starts here.
    pub fn none() -> Self {
        Self::default()
    }

    /// Sees nothing: a lobby, a loading screen.
    pub fn blind() -> Self {
        Self { sight: Sight::Blind, ..Self::default() }
    }

    /// Sees every point of every space, and entities that have no position.
    pub fn world() -> Self {
        Self { sight: Sight::World, ..Self::default() }
    }

    /// Sees the points of the default space that are within `radius` of `point`.
    #[inline]
    pub fn around(point: impl Point, radius: f32) -> Self {
        Self::around_in(SpaceId::DEFAULT, point, radius)
    }

    /// Sees the points of `space` that are within `radius` of `point`.
    #[inline]
    pub fn around_in(space: SpaceId, point: impl Point, radius: f32) -> Self {
        let viewpoint = Place { space, at: point.coordinates() };
        Self { sight: Sight::Fixed, viewpoint, radius, ..Self::default() }
    }

    /// Sees the points within `radius` of `entity`, in the entity's space.
    ///
    /// It sees nothing until the entity has a position, and keeps the last viewpoint once the
    /// entity is despawned. It follows the id: once another entity is placed under it, as at a
    /// respawn, the view moves there.
    pub fn follow(entity: EntityId, radius: f32) -> Self {
        Self { sight: Sight::Seeking, radius, followed: entity, ..Self::default() }
    }

    /// Keeps an entity that the session holds until it is `margin` past the radius, so that one on
    /// the border does not enter and exit over and over. Events ignore it. Default: 0.
    #[must_use]
    #[inline]
    pub fn margin(self, margin: f32) -> Self {
        Self { margin, ..self }
    }

    #[inline]
    pub(crate) fn is_valid(&self) -> bool {
        self.viewpoint.is_finite() && is_radius(self.radius) && is_radius(self.margin)
    }

    pub(crate) fn has_viewpoint(&self) -> bool {
        matches!(self.sight, Sight::Seeking | Sight::Fixed)
    }
}
