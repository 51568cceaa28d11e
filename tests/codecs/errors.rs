//! Errors that the golden vectors cannot show: they depend on Rust's types, or on the caller's buffer.

use std::num::NonZeroU8;

use subs_runtime::codec::{DecodeCause, EncodeCause, EntityId};
use subs_runtime::{NetEvent, NetValue, append_bytes, broadcast, from_bytes, to_bytes};

#[derive(Debug, PartialEq, NetValue)]
struct Part(#[field(codec = Bits(4))] u8);

#[derive(Debug, PartialEq, NetEvent)]
#[broadcast]
#[net(name = "Built")]
struct Constructed {
    by: EntityId,
    #[field(name = "pieces", max = 2)]
    parts: Vec<Option<Part>>,
    #[field(max = 2)]
    label: String,
}

#[test]
fn an_error_gives_wire_names_and_the_first_field_at_fault() {
    let event =
        Constructed { by: EntityId::NONE, parts: vec![None, Some(Part(16))], label: "long".into() };
    assert_eq!(
        to_bytes(&event).unwrap_err().to_string(),
        "cannot encode `Built.pieces`: the value is outside the range of its codec"
    );
    assert_eq!(
        from_bytes::<Constructed>(&[1, 3]).unwrap_err().to_string(),
        "cannot decode `Built.pieces`: a length is over its `max`"
    );
}

#[test]
fn appending_leaves_earlier_bytes_alone_and_a_failure_leaves_nothing() {
    let event = |part| Constructed {
        by: EntityId::new(5),
        parts: vec![Some(Part(part))],
        label: "a".into(),
    };
    let mut out = vec![0xee];
    append_bytes(&event(15), &mut out).unwrap();
    append_bytes(&event(16), &mut out).unwrap_err();
    append_bytes(&event(0), &mut out).unwrap();
    assert_eq!(out, [0xee, 5, 1, 0x1f, 1, b'a', 5, 1, 0x01, 1, b'a']);
}

#[test]
fn the_largest_value_takes_exactly_the_largest_size() {
    let event = Constructed {
        by: EntityId::NONE,
        parts: vec![Some(Part(1)), Some(Part(2))],
        label: "ab".into(),
    };
    let bytes = to_bytes(&event).unwrap();
    assert_eq!((bytes.len(), Constructed::DESCRIPTOR.max_size), (16, 16));
    assert_eq!(from_bytes(&bytes), Ok(event));
}

#[test]
fn a_number_that_the_fields_type_cannot_hold_is_refused() {
    #[derive(Debug, NetEvent)]
    #[broadcast]
    struct Narrow {
        #[field(codec = I16)]
        _int: u8,
        #[field(codec = F64)]
        _float: f32,
    }
    for (int, float, field) in [(256i16, 0.0, "_int"), (-1, 0.0, "_int"), (0, 1e300f64, "_float")] {
        let bytes = [&int.to_le_bytes()[..], &float.to_le_bytes()].concat();
        let error = from_bytes::<Narrow>(&bytes).unwrap_err();
        assert_eq!((error.field(), error.cause()), (field, DecodeCause::OutOfRange));
    }
}

#[test]
fn a_failed_conversion_is_an_error_in_either_direction() {
    #[derive(Debug, PartialEq, NetEvent)]
    #[broadcast]
    struct Converted {
        #[field(via = u8)]
        level: NonZeroU8,
        #[field(via = u8)]
        letter: char,
    }
    let event = |letter| Converted { level: NonZeroU8::MIN, letter };
    assert_eq!(from_bytes(&to_bytes(&event('a')).unwrap()), Ok(event('a')));

    let error = to_bytes(&event('€')).unwrap_err();
    assert_eq!((error.field(), error.cause()), ("letter", EncodeCause::Conversion));
    let error = from_bytes::<Converted>(&[0, b'a']).unwrap_err();
    assert_eq!((error.field(), error.cause()), ("level", DecodeCause::Conversion));
}

/// Allocating for any of these lengths would abort the test.
#[test]
fn a_length_within_max_is_not_trusted_before_its_bytes_arrive() {
    const HUGE: usize = 1 << 40;

    #[derive(Debug, NetEvent)]
    #[broadcast]
    struct Roomy {
        #[field(max = HUGE)]
        _text: String,
        #[field(max = HUGE)]
        _blob: bytes::Bytes,
        #[field(max = HUGE)]
        _numbers: Vec<u64>,
        #[field(max = HUGE)]
        _parts: Vec<Option<Part>>,
    }
    for (earlier, field) in ["_text", "_blob", "_numbers", "_parts"].into_iter().enumerate() {
        let bytes = [&vec![0; earlier][..], &[0x80, 0x80, 0x80, 0x80, 0x80, 0x20], &[0]].concat();
        let error = from_bytes::<Roomy>(&bytes).unwrap_err();
        assert_eq!((error.field(), error.cause()), (field, DecodeCause::Truncated));
    }
}
