//! `NetValue` for `bool`, the integers and the floats.

use bytemuck::Pod;

use super::codecs::Form;
use super::value::{Leaf, Spec};
use super::{Codec, DecodeCause, Layout, NetValue, Reader, Writer, float, integer, items};

impl NetValue for bool {
    const LAYOUT: Layout = Layout::Bool;
    type Coded<S: Spec> = Leaf<Self, S>;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_value(&self, _: Codec, writer: &mut Writer<'_>) {
        writer.bits(u64::from(*self), 1);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_value(_: Codec, reader: &mut Reader<'_>) -> Result<Self, DecodeCause> {
        Ok(reader.bits(1)? == 1)
    }
}

/// Whether numbers lie on the wire as they do in memory.
#[inline(always)]
fn is_verbatim<T: NetValue>(codec: Codec) -> bool {
    matches!(codec.form, Form::Own)
        && cfg!(target_endian = "little")
        && const { T::LAYOUT.min_bits() == 8 * size_of::<T>() as u64 }
}

#[inline(always)]
fn write_numbers<T: NetValue + Pod>(items: &[T], codec: Codec, writer: &mut Writer<'_>) {
    if is_verbatim::<T>(codec) {
        return writer.bytes(bytemuck::cast_slice(items));
    }
    for item in items {
        item.write_value(codec, writer);
    }
}

#[inline(always)]
fn read_number_array<T: NetValue + Pod, const N: usize>(
    codec: Codec,
    reader: &mut Reader<'_>,
) -> Result<[T; N], DecodeCause> {
    let mut items = [T::zeroed(); N];
    if is_verbatim::<T>(codec) {
        bytemuck::cast_slice_mut(&mut items).copy_from_slice(reader.take(size_of::<[T; N]>())?);
    } else {
        for item in &mut items {
            *item = T::read_value(codec, reader)?;
        }
    }
    Ok(items)
}

#[inline(always)]
fn read_number_list<T: NetValue + Pod>(
    len: usize,
    codec: Codec,
    reader: &mut Reader<'_>,
) -> Result<Vec<T>, DecodeCause> {
    if !is_verbatim::<T>(codec) {
        return items::fill_list(len, codec, reader, T::read_value);
    }
    let bytes = reader.take(len.saturating_mul(size_of::<T>()))?;
    Ok(bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
}

macro_rules! integers {
    ($($type:ty: $bits:literal),*) => {$(
        impl NetValue for $type {
            const LAYOUT: Layout = Layout::Int { signed: <$type>::MIN != 0, bits: $bits };
            type Coded<S: Spec> = Leaf<Self, S>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_value(&self, codec: Codec, writer: &mut Writer<'_>) {
                integer::write(*self as i128, codec.apply(Self::LAYOUT), codec.saturate, writer);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_value(codec: Codec, reader: &mut Reader<'_>) -> Result<Self, DecodeCause> {
                integer::read(codec.apply(Self::LAYOUT), reader)
            }

            #[inline]
            fn fewest_bits(codec: Codec) -> u64 {
                codec.apply(Self::LAYOUT).min_bits()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_items(items: &[Self], codec: Codec, writer: &mut Writer<'_>) {
                write_numbers(items, codec, writer);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_array<const N: usize>(
                codec: Codec,
                reader: &mut Reader<'_>,
            ) -> Result<[Self; N], DecodeCause> {
                read_number_array(codec, reader)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_list(
                len: usize,
                codec: Codec,
                reader: &mut Reader<'_>,
            ) -> Result<Vec<Self>, DecodeCause> {
                read_number_list(len, codec, reader)
            }
        }
    )*};
}

integers!(u8: 8, u16: 16, u32: 32, u64: 64, usize: 64, i8: 8, i16: 16, i32: 32, i64: 64, isize: 64);

macro_rules! floats {
    ($($type:ty: $bits:literal),*) => {$(
        impl NetValue for $type {
            const LAYOUT: Layout = Layout::Float { bits: $bits };
            type Coded<S: Spec> = Leaf<Self, S>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_value(&self, codec: Codec, writer: &mut Writer<'_>) {
                match codec.apply(Self::LAYOUT) {
                    Layout::Float { bits: $bits } => writer.bits(self.to_bits().into(), $bits),
                    layout => {
                        float::write((*self).into(), $bits == 32, layout, codec.saturate, writer);
                    }
                }
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_value(codec: Codec, reader: &mut Reader<'_>) -> Result<Self, DecodeCause> {
                Ok(match codec.apply(Self::LAYOUT) {
                    Layout::Float { bits: $bits } => Self::from_bits(reader.bits($bits)? as _),
                    layout => float::read($bits == 32, layout, reader)? as Self,
                })
            }

            #[inline]
            fn fewest_bits(codec: Codec) -> u64 {
                codec.apply(Self::LAYOUT).min_bits()
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_items(items: &[Self], codec: Codec, writer: &mut Writer<'_>) {
                if let (Form::Quat { bits }, &[x, y, z, w]) = (codec.form, items) {
                    return float::write_rotation([x, y, z, w].map(f64::from), bits, writer);
                }
                write_numbers(items, codec, writer);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_array<const N: usize>(
                codec: Codec,
                reader: &mut Reader<'_>,
            ) -> Result<[Self; N], DecodeCause> {
                if let (Form::Quat { bits }, 4) = (codec.form, N) {
                    let quat = float::read_rotation(bits, reader)?;
                    return Ok(std::array::from_fn(|i| quat[i] as Self));
                }
                read_number_array(codec, reader)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_list(
                len: usize,
                codec: Codec,
                reader: &mut Reader<'_>,
            ) -> Result<Vec<Self>, DecodeCause> {
                read_number_list(len, codec, reader)
            }
        }
    )*};
}

floats!(f32: 32, f64: 64);
