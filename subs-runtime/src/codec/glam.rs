//! `NetValue` for glam's vectors and quaternions, which travel as arrays of their components.

use super::value::Spec;
use super::{Codec, DecodeCause, Layout, NetValue, Reader, Writer};

macro_rules! as_arrays {
    ($($type:ty: $array:ty,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl NetValue for $type {
            const LAYOUT: Layout = <$array>::LAYOUT;
            type Coded<S: Spec> = <$array as NetValue>::Coded<S>;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write_value(&self, codec: Codec, writer: &mut Writer<'_>) {
                self.to_array().write_value(codec, writer);
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read_value(codec: Codec, reader: &mut Reader<'_>) -> Result<Self, DecodeCause> {
                <$array>::read_value(codec, reader).map(Self::from_array)
            }

            #[inline]
            fn fewest_bits(codec: Codec) -> u64 {
                <$array>::fewest_bits(codec)
            }
        }
    )*};
}

macro_rules! version {
    ($glam:ident) => {
        as_arrays! {
            $glam::Vec2: [f32; 2],
            $glam::Vec3: [f32; 3],
            $glam::Vec3A: [f32; 3],
            $glam::Vec4: [f32; 4],
            $glam::Quat: [f32; 4],
            $glam::DVec2: [f64; 2],
            $glam::DVec3: [f64; 3],
            $glam::DVec4: [f64; 4],
            $glam::DQuat: [f64; 4],
            $glam::IVec2: [i32; 2],
            $glam::IVec3: [i32; 3],
            $glam::IVec4: [i32; 4],
            $glam::UVec2: [u32; 2],
            $glam::UVec3: [u32; 3],
            $glam::UVec4: [u32; 4],
        }
    };
}

#[cfg(feature = "glam")]
version!(glam);
#[cfg(feature = "glam-032")]
version!(glam_032);
#[cfg(feature = "glam-033")]
version!(glam_033);
