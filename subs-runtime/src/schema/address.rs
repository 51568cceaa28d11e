//! What a route reads from one event, and the types that it can read.

use std::any::TypeId;

use crate::codec::value::{Leaf, Spec};
use crate::codec::{Codec, DecodeCause, EntityId, Layout, NetValue, Reader, Writer};

/// Names a space: a map or a dungeon instance. Spaces never hear each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpaceId(u64);

impl SpaceId {
    /// The space of everything that names none.
    pub const DEFAULT: Self = Self(0);

    /// Wraps the game's own number for a space; 0 is [`Self::DEFAULT`].
    #[inline]
    pub const fn new(id: u64) -> Self {
        Self(id)
    }

    /// The number inside.
    #[inline]
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl NetValue for SpaceId {
    const LAYOUT: Layout = Layout::VarInt { signed: false, bits: 64 };
    type Coded<S: Spec> = Leaf<Self, S>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_value(&self, _: Codec, writer: &mut Writer<'_>) {
        writer.varint(self.0);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_value(_: Codec, reader: &mut Reader<'_>) -> Result<Self, DecodeCause> {
        reader.varint().map(Self)
    }
}

/// A position. Implement it to route by a vector type of your own.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a point",
    label = "not a point",
    note = "a point is `[f32; 2]`, `[f32; 3]`, or a type that implements `Point`",
    note = "a glam vector needs the feature for its version: `glam` (0.34), `glam-033` or `glam-032`"
)]
pub trait Point {
    /// Its x, y and z; a 2D point has z = 0.
    fn coordinates(&self) -> [f32; 3];
}

impl Point for [f32; 2] {
    #[inline]
    fn coordinates(&self) -> [f32; 3] {
        [self[0], self[1], 0.0]
    }
}

impl Point for [f32; 3] {
    #[inline]
    fn coordinates(&self) -> [f32; 3] {
        *self
    }
}

#[cfg(any(feature = "glam", feature = "glam-032", feature = "glam-033"))]
macro_rules! glam_points {
    ($($type:ty),*) => {$(
        impl Point for $type {
            #[inline]
            fn coordinates(&self) -> [f32; 3] {
                self.to_array().coordinates()
            }
        }
    )*};
}

#[cfg(feature = "glam")]
glam_points!(glam::Vec2, glam::Vec3, glam::Vec3A);
#[cfg(feature = "glam-032")]
glam_points!(glam_032::Vec2, glam_032::Vec3, glam_032::Vec3A);
#[cfg(feature = "glam-033")]
glam_points!(glam_033::Vec2, glam_033::Vec3, glam_033::Vec3A);

/// A kind of group: a party, a team, a channel. The type is part of the name, so party 7 is not
/// team 7.
///
/// ```
/// use subs_runtime::prelude::*;
///
/// #[derive(NetValue)]
/// struct PartyId(u32);
///
/// impl Group for PartyId {
///     fn id(&self) -> u64 {
///         self.0.into()
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kind of group",
    label = "not a group",
    note = "a group is named by its type and its number, so that party 7 is not team 7; a bare integer will not do",
    note = "declare a type such as `struct PartyId(u32)` and implement `Group` for it"
)]
pub trait Group: 'static {
    /// Tells this group from the others of its type.
    fn id(&self) -> u64;
}

/// The group of all sessions: [`show`](crate::Hub::show) it the entity that has the score or the
/// weather.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Everyone;

impl Group for Everyone {
    fn id(&self) -> u64 {
        0
    }
}

/// One group of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct GroupKey {
    kind: TypeId,
    id: u64,
}

impl GroupKey {
    #[inline]
    pub(crate) fn of<G: Group>(group: &G) -> Self {
        Self { kind: TypeId::of::<G>(), id: group.id() }
    }

    /// Its number, if it is a group of the kind `G`.
    #[inline]
    pub(crate) fn id_as<G: Group>(&self) -> Option<u64> {
        (self.kind == TypeId::of::<G>()).then_some(self.id)
    }
}

/// What the route attribute reads from one event.
#[derive(Debug)]
pub struct Address<'a> {
    /// Appended to: the known or owned entities, or the one that `route_near` is near.
    pub(crate) entities: &'a mut Vec<EntityId>,
    /// `route_near`'s point, unless that is an entity; or a state's position.
    pub(crate) point: Option<[f32; 3]>,
    pub(crate) radius: Option<f32>,
    pub(crate) space: SpaceId,
    pub(crate) group: Option<GroupKey>,
    pub(crate) except: EntityId,
}

impl Address<'_> {
    /// `radius = ` a constant.
    #[inline]
    pub fn radius(&mut self, radius: f32) {
        self.radius = Some(radius);
    }
}
