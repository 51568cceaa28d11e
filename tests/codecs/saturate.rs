//! `saturate` clamps what would otherwise drop the event.

use bytes::Bytes;
use fastrand::Rng;
use subs_runtime::codec::EncodeCause;
use subs_runtime::{NetEvent, broadcast, from_bytes, to_bytes};

#[derive(Debug, Default, PartialEq, NetEvent)]
#[broadcast]
struct Clamped {
    #[field(codec = U8, saturate)]
    byte: i64,
    #[field(codec = Bits(5), saturate)]
    bits: i64,
    #[field(codec = Range(-3, 10), saturate)]
    range: i64,
    #[field(codec = VarUInt, saturate)]
    varint: i64,
    #[field(codec = I64, saturate)]
    signed: u64,
    #[field(codec = Snorm(9), saturate)]
    quant: f32,
    #[field(codec = F16, saturate)]
    half: f32,
    #[field(codec = F32, saturate)]
    single: f64,
    #[field(max = 7, saturate)]
    text: String,
    #[field(max = 2, saturate)]
    blob: Bytes,
    #[field(codec = Bits(2), max = 3, saturate)]
    list: Vec<Option<u8>>,
}

fn round_trip(event: Clamped) -> Clamped {
    let bytes = to_bytes(&event).unwrap();
    assert!(bytes.len() <= Clamped::DESCRIPTOR.max_size);
    from_bytes(&bytes).unwrap()
}

#[test]
fn integers_clamp_to_their_codecs_range() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..5000 {
        let n = rng.i64(..) >> rng.u32(..64);
        assert_eq!(
            round_trip(Clamped {
                byte: n,
                bits: n,
                range: n,
                varint: n,
                signed: n as u64,
                ..Clamped::default()
            }),
            Clamped {
                byte: n.clamp(0, 255),
                bits: n.clamp(-16, 15),
                range: n.clamp(-3, 10),
                varint: n.max(0),
                signed: (n as u64).min(i64::MAX as u64),
                ..Clamped::default()
            }
        );
    }
}

#[test]
fn floats_clamp_to_the_nearer_end() {
    for sign in [1.0, -1.0] {
        for quant in [1.01, 1e9, 1e20, f32::MAX, f32::INFINITY] {
            assert_eq!(
                round_trip(Clamped { quant: sign * quant, ..Clamped::default() }).quant,
                sign
            );
        }
        let back = round_trip(Clamped {
            half: sign * 1e9,
            single: f64::from(sign) * 1e300,
            ..Clamped::default()
        });
        assert_eq!((back.half, back.single), (sign * 65_504.0, f64::from(sign * f32::MAX)));
    }
}

#[test]
fn nan_still_does_not_fit_a_quantizer() {
    let error = to_bytes(&Clamped { quant: f32::NAN, ..Clamped::default() }).unwrap_err();
    assert_eq!((error.field(), error.cause()), ("quant", EncodeCause::NotANumber));
}

#[test]
fn text_is_cut_to_the_most_whole_characters_that_fit() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let text: String =
            (0..rng.usize(..9)).map(|_| rng.choice(['a', 'é', '€', '🎲']).unwrap()).collect();
        let mut expected = text.clone();
        while expected.len() > 7 {
            expected.pop();
        }
        assert_eq!(round_trip(Clamped { text, ..Clamped::default() }).text, expected);
    }
}

#[test]
fn bytes_and_lists_are_cut_and_their_items_clamped() {
    let list = vec![Some(9), None, Some(1), Some(2)];
    let back = round_trip(Clamped { blob: Bytes::from_static(b"abc"), list, ..Clamped::default() });
    assert_eq!((&back.blob[..], back.list), (&b"ab"[..], vec![Some(3), None, Some(1)]));
}
