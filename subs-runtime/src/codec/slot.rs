//! One field of a derived type, as the `const` that its generated code calls.

use std::marker::PhantomData;

use super::codecs::EXACT;
use super::value::{Described, Spec};
use super::{Codec, DecodeCause, Field, Layout, NetValue, Reader, Writer};

/// A field of type `T` with its codec.
///
/// It holds function pointers, which the optimiser sees through, so that only the line that makes
/// it needs `T: NetValue`: a type that cannot travel is then one error, not one for each use.
pub struct Slot<T> {
    /// What the descriptor says of it.
    pub field: Field,
    /// The layout before the codec.
    pub(super) own: &'static Layout,
    pub(super) codec: Codec,
    pub(super) coder: Coder<T>,
}

/// How a `T` is written and read.
pub struct Coder<T> {
    pub(super) write: fn(&T, Codec, &mut Writer<'_>),
    pub(super) read: fn(Codec, &mut Reader<'_>) -> Result<T, DecodeCause>,
    /// The layout of the part that is handed to the codec in one piece.
    pub(super) element: &'static Layout,
}

/// The codecs of a derived type, in the order of the fields that have one.
pub trait Codecs {
    /// The table.
    const CODECS: &'static [Codec];
}

struct Nth<Owner, const INDEX: usize>(PhantomData<Owner>);

impl<Owner: Codecs, const INDEX: usize> Spec for Nth<Owner, INDEX> {
    const CODEC: Codec = Owner::CODECS[INDEX];
}

/// A field without a codec or a `max`.
pub const fn field<T: NetValue>(name: &'static str) -> Slot<T> {
    let own = const { &T::LAYOUT };
    Slot {
        field: Field {
            name,
            layout: T::LAYOUT,
            default: false,
        },
        own,
        codec: EXACT,
        coder: Coder {
            write: T::write_value,
            read: T::read_value,
            element: own,
        },
    }
}

/// A field whose codec is at `INDEX` in its owner's table.
pub const fn coded<T: NetValue, Owner: Codecs, const INDEX: usize>(name: &'static str) -> Slot<T> {
    let mut slot = field(name);
    slot.field.layout = <T::Coded<Nth<Owner, INDEX>>>::LAYOUT;
    slot.codec = Owner::CODECS[INDEX];
    slot
}

impl<T> Slot<T> {
    /// Marks the field `default`.
    pub const fn or_default(mut self) -> Self {
        self.field.default = true;
        self
    }

    /// Makes this the slot of a `U` that travels as a `T`.
    pub const fn carrying<U>(self, coder: Coder<U>) -> Slot<U> {
        Slot {
            field: self.field,
            own: self.own,
            codec: self.codec,
            coder,
        }
    }

    /// Writes a field of an event, which an error will name.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write(self, value: &T, writer: &mut Writer<'_>) {
        writer.field = self.field.name;
        (self.coder.write)(value, self.codec, writer);
    }

    /// Reads a field of an event, which an error will name.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read(self, reader: &mut Reader<'_>) -> Result<T, DecodeCause> {
        reader.field = self.field.name;
        (self.coder.read)(self.codec, reader)
    }

    /// Writes a field of a value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn write_part(self, value: &T, writer: &mut Writer<'_>) {
        (self.coder.write)(value, self.codec, writer);
    }

    /// Reads a field of a value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn read_part(self, reader: &mut Reader<'_>) -> Result<T, DecodeCause> {
        (self.coder.read)(self.codec, reader)
    }
}

/// The value of a field that did not travel.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no `Default`, so this field cannot be decoded",
    label = "needs `Default`",
    note = "a field that says `ignore`, or `default` when the sender lacks it, decodes as `Default::default()`",
    note = "implement `Default` for the type, or wrap it in an `Option`"
)]
pub trait Absent {
    /// `Default::default()`.
    fn absent() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> Absent for T {
    #[inline]
    fn absent() -> Self {
        Self::default()
    }
}
