//! Fields that travel as another type: `via`, `entity` and `entity = Mapper`.

use std::marker::PhantomData;

use super::slot::Coder;
use super::{
    Codec, DecodeCause, EncodeCause, EntityId, EntityMapper, NetValue, Reader, Writer, container,
};

/// Carries a `T` as another type, without a copy of the containers on the way.
pub trait Carry<T> {
    /// What each innermost element becomes.
    type Element: NetValue;
    /// What the whole `T` becomes.
    type Wire: NetValue;

    /// Both directions, for a slot.
    const CODER: Coder<T> = Coder {
        write: Self::write,
        read: Self::read,
        element: &Self::Element::LAYOUT,
    };

    /// Writes `value` as a [`Self::Wire`].
    fn write(value: &T, codec: Codec, writer: &mut Writer<'_>);

    /// Reads a [`Self::Wire`] as a `T`.
    fn read(codec: Codec, reader: &mut Reader<'_>) -> Result<T, DecodeCause>;

    /// Shows a route each element that converts.
    fn visit(value: &T, visitor: &mut impl FnMut(&Self::Element));
}

/// A type that `via = W` can send.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot travel as `{W}`",
    label = "needs conversions both ways",
    note = "`via` needs `Clone` for `{Self}`, and `From` or `TryFrom` from `{Self}` to `{W}` and back"
)]
pub trait ConvertsVia<W>: Sized {
    fn to_wire(&self) -> Option<W>;
    fn from_wire(wire: W) -> Option<Self>;
}

#[diagnostic::do_not_recommend]
impl<T: Clone + TryInto<W>, W: TryInto<T>> ConvertsVia<W> for T {
    #[inline]
    fn to_wire(&self) -> Option<W> {
        self.clone().try_into().ok()
    }

    #[inline]
    fn from_wire(wire: W) -> Option<Self> {
        wire.try_into().ok()
    }
}

/// `via = W`.
#[derive(Debug)]
pub struct Via<W>(PhantomData<W>);

impl<T: ConvertsVia<W>, W: NetValue> Carry<T> for Via<W> {
    type Element = W;
    type Wire = W;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(value: &T, codec: Codec, writer: &mut Writer<'_>) {
        match value.to_wire() {
            Some(wire) => wire.write_value(codec, writer),
            None => writer.fail(EncodeCause::Conversion),
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(codec: Codec, reader: &mut Reader<'_>) -> Result<T, DecodeCause> {
        T::from_wire(W::read_value(codec, reader)?).ok_or(DecodeCause::Conversion)
    }

    #[inline]
    fn visit(value: &T, visitor: &mut impl FnMut(&W)) {
        value.to_wire().iter().for_each(visitor);
    }
}

/// A type that a bare `entity` can send.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity handle",
    label = "does not convert to and from `EntityId`",
    note = "for your own type, implement `Clone`, `From<EntityId> for {Self}` and `From<{Self}> for EntityId`",
    note = "for another crate's, implement `EntityMapper<{Self}>` on a type of yours and write `entity = ThatType`"
)]
pub trait EntityHandle: Clone + From<EntityId> + Into<EntityId> {}

#[diagnostic::do_not_recommend]
impl<H: Clone + From<EntityId> + Into<EntityId>> EntityHandle for H {}

/// The mapper of a bare `entity`.
#[derive(Debug)]
pub struct Handle;

impl<H: EntityHandle> EntityMapper<H> for Handle {
    #[inline]
    fn to_id(handle: &H) -> EntityId {
        handle.clone().into()
    }

    #[inline]
    fn from_id(id: EntityId) -> H {
        id.into()
    }
}

/// `entity = M`.
#[derive(Debug)]
pub struct Entity<M>(PhantomData<M>);

impl<H, M: EntityMapper<H>> Carry<H> for Entity<M> {
    type Element = EntityId;
    type Wire = EntityId;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(handle: &H, codec: Codec, writer: &mut Writer<'_>) {
        M::to_id(handle).write_value(codec, writer);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(codec: Codec, reader: &mut Reader<'_>) -> Result<H, DecodeCause> {
        EntityId::read_value(codec, reader).map(M::from_id)
    }

    #[inline]
    fn visit(handle: &H, visitor: &mut impl FnMut(&EntityId)) {
        visitor(&M::to_id(handle));
    }
}

/// Carries each element of an `Option`, a `Vec` or an array with `C`.
#[derive(Debug)]
pub struct Each<C>(PhantomData<C>);

impl<T, C: Carry<T>> Carry<Option<T>> for Each<C> {
    type Element = C::Element;
    type Wire = Option<C::Wire>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(value: &Option<T>, codec: Codec, writer: &mut Writer<'_>) {
        value.is_some().write_value(codec, writer);
        if let Some(item) = value {
            C::write(item, codec, writer);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(codec: Codec, reader: &mut Reader<'_>) -> Result<Option<T>, DecodeCause> {
        if bool::read_value(codec, reader)? {
            C::read(codec, reader).map(Some)
        } else {
            Ok(None)
        }
    }

    #[inline]
    fn visit(value: &Option<T>, visitor: &mut impl FnMut(&C::Element)) {
        value.iter().for_each(|item| C::visit(item, visitor));
    }
}

impl<T, C: Carry<T>> Carry<Vec<T>> for Each<C> {
    type Element = C::Element;
    type Wire = Vec<C::Wire>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(value: &Vec<T>, codec: Codec, writer: &mut Writer<'_>) {
        for item in container::write_length(value, codec, writer) {
            C::write(item, codec, writer);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(codec: Codec, reader: &mut Reader<'_>) -> Result<Vec<T>, DecodeCause> {
        let len = container::read_length::<C::Wire>(codec, reader)?;
        container::fill_list(len, codec, reader, C::read)
    }

    #[inline]
    fn visit(value: &Vec<T>, visitor: &mut impl FnMut(&C::Element)) {
        value.iter().for_each(|item| C::visit(item, visitor));
    }
}

impl<T, C: Carry<T>, const N: usize> Carry<[T; N]> for Each<C> {
    type Element = C::Element;
    type Wire = [C::Wire; N];

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(value: &[T; N], codec: Codec, writer: &mut Writer<'_>) {
        for item in value {
            C::write(item, codec, writer);
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(codec: Codec, reader: &mut Reader<'_>) -> Result<[T; N], DecodeCause> {
        container::fill_array(codec, reader, C::read)
    }

    #[inline]
    fn visit(value: &[T; N], visitor: &mut impl FnMut(&C::Element)) {
        value.iter().for_each(|item| C::visit(item, visitor));
    }
}
