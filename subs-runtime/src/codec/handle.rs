//! Entities as fields, and the handles that stand for them.

use super::value::{Leaf, Spec};
use super::{Codec, DecodeCause, EntityId, Layout, NetValue, Reader, Writer};

impl NetValue for EntityId {
    const LAYOUT: Layout = Layout::Entity;
    type Coded<S: Spec> = Leaf<Self, S>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_value(&self, _: Codec, writer: &mut Writer<'_>) {
        writer.entity(*self);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_value(_: Codec, reader: &mut Reader<'_>) -> Result<Self, DecodeCause> {
        reader.entity()
    }
}

/// Lets another crate's handle type `H`, such as an ECS's entity, travel as an entity.
///
/// Implement it on a type of your own, and name that in `#[field(entity = …)]`.
///
/// ```
/// use subs_runtime::prelude::*;
/// # mod ecs { #[derive(Clone, Copy)] pub struct Entity(pub u64); }
///
/// struct Ecs;
///
/// impl HandleMapper<ecs::Entity> for Ecs {
///     fn to_id(handle: &ecs::Entity) -> EntityId {
///         EntityId::new(handle.0)
///     }
///
///     fn from_id(id: EntityId) -> ecs::Entity {
///         ecs::Entity(id.get())
///     }
/// }
///
/// #[derive(NetEvent)]
/// #[route_to_known(target)]
/// struct Stunned {
///     #[field(entity = Ecs)]
///     target: ecs::Entity,
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not map `{H}` to an entity id",
    label = "not a mapper for this field's type",
    note = "write `impl HandleMapper<{H}> for {Self}`"
)]
pub trait HandleMapper<H> {
    /// The id under which the hub knows `handle`.
    fn to_id(handle: &H) -> EntityId;

    /// The handle for a decoded id. It must not panic: the id may be [`EntityId::NONE`], and on a
    /// client it is a net id, which may be any number.
    fn from_id(id: EntityId) -> H;
}
