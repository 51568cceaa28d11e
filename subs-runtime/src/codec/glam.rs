//! `NetValue` for glam's vectors and quaternions, which travel as arrays of their components.

use super::value::Spec;
use super::{Codec, DecodeCause, Layout, NetValue, Reader, Writer};

macro_rules! as_arrays {
    ($($type:ident: $array:ty,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl NetValue for glam::$type {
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

as_arrays! {
    Vec2: [f32; 2],
    Vec3: [f32; 3],
    Vec3A: [f32; 3],
    Vec4: [f32; 4],
    Quat: [f32; 4],
    DVec2: [f64; 2],
    DVec3: [f64; 3],
    DVec4: [f64; 4],
    DQuat: [f64; 4],
    IVec2: [i32; 2],
    IVec3: [i32; 3],
    IVec4: [i32; 4],
    UVec2: [u32; 2],
    UVec3: [u32; 3],
    UVec4: [u32; 4],
}
