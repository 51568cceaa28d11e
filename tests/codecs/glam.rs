//! glam's types, in each version that has a feature.

use std::fmt::Debug;

use subs_runtime::prelude::*;
use subs_runtime::{from_bytes, to_bytes};

#[derive(Debug, PartialEq, NetEvent)]
#[broadcast]
struct Wrapped<T>(T);

/// What each version's `Moved` must equal on the wire.
#[derive(NetEvent)]
#[broadcast]
struct Pose {
    #[field(codec = Quant(-100.0, 100.0, 16))]
    at: [f32; 3],
    #[field(codec = Quat(10))]
    facing: [f32; 4],
    #[field(codec = Bits(4), max = 2)]
    path: Vec<[u32; 2]>,
}

#[track_caller]
fn assert_travels_as<V: NetValue + Debug + PartialEq, A: NetValue>(vector: V, array: A) {
    let vector = Wrapped(vector);
    let bytes = to_bytes(&vector).unwrap();
    assert_eq!(V::LAYOUT, A::LAYOUT);
    assert_eq!(bytes, to_bytes(&Wrapped(array)).unwrap());
    assert_eq!(from_bytes(&bytes), Ok(vector));
}

macro_rules! suite {
    ($version:ident, $glam:ident) => {
        mod $version {
            use ::$glam::{DQuat, DVec2, DVec3, DVec4, IVec2, IVec3, IVec4, UVec2, UVec3, UVec4};
            use ::$glam::{Quat, Vec2, Vec3, Vec3A, Vec4};
            use subs_runtime::prelude::*;
            use subs_runtime::testing::TestHub;
            use subs_runtime::{from_bytes, to_bytes};

            use super::{Pose, assert_travels_as};

            #[test]
            fn each_type_travels_as_the_array_of_its_components() {
                assert_travels_as(Vec2::new(1.0, 2.0), [1f32, 2.0]);
                assert_travels_as(Vec3::new(1.0, 2.0, 3.0), [1f32, 2.0, 3.0]);
                assert_travels_as(Vec3A::new(1.0, 2.0, 3.0), [1f32, 2.0, 3.0]);
                assert_travels_as(Vec4::new(1.0, 2.0, 3.0, 4.0), [1f32, 2.0, 3.0, 4.0]);
                assert_travels_as(Quat::from_xyzw(0.0, 0.6, 0.0, 0.8), [0f32, 0.6, 0.0, 0.8]);
                assert_travels_as(DVec2::new(0.1, 0.2), [0.1f64, 0.2]);
                assert_travels_as(DVec3::new(0.1, 0.2, 0.3), [0.1f64, 0.2, 0.3]);
                assert_travels_as(DVec4::new(0.1, 0.2, 0.3, 0.4), [0.1f64, 0.2, 0.3, 0.4]);
                assert_travels_as(DQuat::from_xyzw(0.0, 0.6, 0.0, 0.8), [0f64, 0.6, 0.0, 0.8]);
                assert_travels_as(IVec2::new(-1, 2), [-1i32, 2]);
                assert_travels_as(IVec3::new(-1, 2, 3), [-1i32, 2, 3]);
                assert_travels_as(IVec4::new(-1, 2, 3, 4), [-1i32, 2, 3, 4]);
                assert_travels_as(UVec2::new(1, 2), [1u32, 2]);
                assert_travels_as(UVec3::new(1, 2, 3), [1u32, 2, 3]);
                assert_travels_as(UVec4::new(1, 2, 3, 4), [1u32, 2, 3, 4]);
            }

            #[derive(Debug, NetEvent)]
            #[route_near(at)]
            struct Moved {
                #[field(codec = Quant(-100.0, 100.0, 16))]
                at: Vec3,
                #[field(codec = Quat(10))]
                facing: Quat,
                #[field(codec = Bits(4), max = 2, saturate)]
                path: Vec<UVec2>,
            }

            fn moved(at: Vec3) -> Moved {
                Moved { at, facing: Quat::from_rotation_y(1.0), path: vec![UVec2::new(3, 99)] }
            }

            #[test]
            fn codecs_reach_the_components() {
                let sent = moved(Vec3::new(1.5, -20.25, 99.0));
                let bytes = to_bytes(&sent).unwrap();
                let pose = Pose {
                    at: sent.at.to_array(),
                    facing: sent.facing.to_array(),
                    path: vec![[3, 15]],
                };
                assert_eq!(bytes, to_bytes(&pose).unwrap());

                let read: Moved = from_bytes(&bytes).unwrap();
                assert!(read.at.abs_diff_eq(sent.at, 0.002));
                assert!(read.facing.abs_diff_eq(sent.facing, 0.003));
                assert_eq!(read.path, [UVec2::new(3, 15)]);
                assert_eq!(to_bytes(&moved(Vec3::NAN)).unwrap_err().field(), "at");
            }

            #[test]
            fn vectors_are_points() {
                #[derive(EventSet)]
                enum Events {
                    Moved(Moved),
                }

                let mut hub = TestHub::<Events>::new(Config::default());
                let (low, high) = (hub.join(), hub.join());
                let bird = EntityId::new(1);
                hub.place(bird, Vec3A::new(3.0, 4.0, 50.0));
                hub.set_interest(low, Interest::around(Vec2::new(3.0, 4.0), 1.0));
                hub.set_interest(high, Interest::follow(bird, 1.0));
                for z in [0.0, 50.0, 50.0] {
                    hub.emit(&moved(Vec3::new(3.0, 4.0, z)));
                }
                hub.tick();
                assert_eq!(hub.received(low).len(), 1);
                assert_eq!(hub.received(high).len(), 2);
            }
        }
    };
}

suite!(v0_32, glam_032);
suite!(v0_33, glam_033);
suite!(v0_34, glam);
