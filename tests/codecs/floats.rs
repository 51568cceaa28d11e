//! The float codecs on `f32` fields, whose own rounding adds to the codec's, and at every width.

use std::f32::consts::PI;

use fastrand::Rng;
use subs_runtime::codec::EncodeCause;
use subs_runtime::{NetEvent, broadcast, from_bytes, to_bytes};

fn round_trip<E: NetEvent>(event: &E) -> E {
    from_bytes(&to_bytes(event).unwrap()).unwrap()
}

/// Checks one quantizer on an `f32`, between fields that share its bytes.
macro_rules! check_quantizer {
    ($min:expr, $max:expr; $($bits:literal)*) => {$({
        #[derive(NetEvent)]
        #[broadcast]
        struct Probe {
            before: bool,
            #[field(codec = Quant($min, $max, $bits))]
            value: f32,
            #[field(codec = Bits(7))]
            after: u8,
        }
        check_quantizer($min, $max, $bits, |value| {
            let probe: Probe = from_bytes(&to_bytes(&Probe { before: false, value, after: 0x2a })?).unwrap();
            assert_eq!((probe.before, probe.after), (false, 0x2a));
            Ok(probe.value)
        });
    })*};
}

fn check_quantizer(
    min: f64,
    max: f64,
    bits: u32,
    carry: fn(f32) -> Result<f32, subs_runtime::codec::EncodeError>,
) {
    let context = format!("Quant({min}, {max}, {bits})");
    let step = (max - min) / (2f64.powi(bits as i32) - if min == -max { 2.0 } else { 1.0 });

    assert_eq!(
        (carry(min as f32), carry(max as f32)),
        (Ok(min as f32), Ok(max as f32)),
        "{context}"
    );
    if min == -max {
        assert_eq!(carry(0.0).map(f32::to_bits), Ok(0), "{context}");
    }

    let mut rng = Rng::with_seed(bits.into());
    for _ in 0..1000 {
        let value = (min + (max - min) * rng.f64()) as f32;
        let decoded = carry(value).unwrap();
        let rounding = f64::from(decoded.abs() * f32::EPSILON / 2.0);
        let error = (f64::from(decoded) - f64::from(value)).abs();
        assert!(error <= step / 2.0 + rounding, "{context}: {value} became {decoded}");
    }

    let cause = |value: f32| carry(value).map_err(|error| error.cause());
    let outside =
        [((min - 0.51 * step) as f32).next_down(), ((max + 0.51 * step) as f32).next_up()];
    for value in outside.into_iter().chain([f32::MIN, f32::MAX, f32::NEG_INFINITY, f32::INFINITY]) {
        assert_eq!(cause(value), Err(EncodeCause::OutOfRange), "{context}: {value}");
    }
    assert_eq!(cause(f32::NAN), Err(EncodeCause::NotANumber), "{context}");
}

#[test]
fn a_symmetric_quantizer_keeps_zero_its_ends_and_its_bound() {
    check_quantizer!(-4096.0, 4096.0; 2 3 7 8 9 16 20 23 24 25 31 32);
    check_quantizer!(-0.3, 0.3; 2 11 24);
}

#[test]
fn a_lopsided_quantizer_keeps_its_ends_and_its_bound() {
    check_quantizer!(0.0, 1.0; 2 8 15 24 32);
    check_quantizer!(0.1, 0.7; 5 24);
    check_quantizer!(-1.0e6, -999_000.0; 10 30);
}

#[test]
fn floats_are_exact_by_default_to_the_last_bit_of_a_nan() {
    #[derive(NetEvent)]
    #[broadcast]
    struct Exact(bool, f32, f64, [f32; 2]);

    let mut rng = Rng::with_seed(1);
    for _ in 0..5000 {
        let (single, double) = (rng.u32(..), rng.u64(..));
        let narrow = f32::from_bits(single);
        let back = round_trip(&Exact(true, narrow, f64::from_bits(double), [narrow; 2]));
        assert_eq!(
            (back.1.to_bits(), back.2.to_bits(), back.3.map(f32::to_bits)),
            (single, double, [single; 2])
        );
    }
}

#[test]
fn every_half_float_survives() {
    #[derive(NetEvent)]
    #[broadcast]
    struct Half(#[field(codec = F16)] f32);

    for bytes in (0..=u16::MAX).map(u16::to_le_bytes) {
        let half: Half = from_bytes(&bytes).unwrap();
        let expected = if half.0.is_nan() { [0x00, 0x7e] } else { bytes };
        assert_eq!(to_bytes(&half).unwrap(), expected);
    }
}

#[test]
fn angles_wrap() {
    #[derive(NetEvent)]
    #[broadcast]
    struct Facing(#[field(codec = Angle(8))] f32);

    for turns in -3..=3 {
        let wound = |radians: f32| round_trip(&Facing(radians + 2.0 * PI * turns as f32)).0;
        assert_eq!(
            [wound(0.0), wound(PI / 2.0), wound(PI), wound(-PI / 4.0)],
            [0.0, PI / 2.0, -PI, -PI / 4.0]
        );
    }
}

#[test]
fn a_rotation_takes_four_bytes_and_keeps_the_identity_exact() {
    #[derive(NetEvent)]
    #[broadcast]
    struct Pose(#[field(codec = Quat(10))] [f32; 4]);

    assert_eq!(Pose::DESCRIPTOR.max_size, 4);
    for w in [1.0, -1.0, 1e-30, 1e30] {
        assert_eq!(round_trip(&Pose([0.0, 0.0, 0.0, w])).0, [0.0, 0.0, 0.0, 1.0]);
    }
}
