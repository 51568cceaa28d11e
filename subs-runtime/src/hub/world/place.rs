//! Points, and the distance between them.

use crate::schema::SpaceId;

/// A point of one space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub space: SpaceId,
    pub at: [f32; 3],
}

impl Place {
    #[inline]
    pub(crate) fn is_finite(&self) -> bool {
        // Zero times a coordinate is zero, unless that is not finite. This takes one comparison.
        self.at[0] * 0.0 + self.at[1] * 0.0 + self.at[2] * 0.0 == 0.0
    }

    pub(crate) fn is_within(&self, radius: f32, of: &Self) -> bool {
        self.space == of.space && distance_squared(self.at, of.at) <= radius * radius
    }
}

/// The one definition of distance. Every routing path rounds exactly as this does.
#[inline(always)]
pub(crate) fn distance_squared(a: [f32; 3], b: [f32; 3]) -> f32 {
    let (dx, dy, dz) = (a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    dx * dx + dy * dy + dz * dz
}

#[inline]
pub(crate) fn is_radius(radius: f32) -> bool {
    (0.0..=f32::MAX).contains(&radius)
}
