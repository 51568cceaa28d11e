//! Catalogs that come from a peer or a file.

use serde_json::{Value, json};
use subs_runtime::schema::Catalog;

pub(crate) fn document(fields: Value) -> Value {
    json!({"format": 1, "commands": [], "events": [{"name": "Hit", "delivery": "best_effort", "fields": fields}]})
}

pub(crate) fn with_layout(layout: Value) -> Value {
    document(json!([{"name": "damage", "layout": layout}]))
}

pub(crate) fn parse(document: &Value) -> Catalog {
    Catalog::from_json(document.to_string().as_bytes()).unwrap()
}

fn refusal(document: &Value) -> String {
    Catalog::from_json(document.to_string().as_bytes()).unwrap_err().to_string()
}

#[test]
fn an_impossible_layout_is_refused_with_its_place_and_cause() {
    let cases = [
        (
            json!({"kind": "angle", "bits": 8.5}),
            r#""bits" must be an integer from 2 to 32, not 8.5"#,
        ),
        (
            json!({"kind": "int", "signed": false, "bits": 0}),
            r#""bits" must be an integer from 1 to 64, not 0"#,
        ),
        (
            json!({"kind": "int", "signed": false, "bits": 65}),
            r#""bits" must be an integer from 1 to 64, not 65"#,
        ),
        (
            json!({"kind": "int", "signed": 1, "bits": 8}),
            r#""signed" must be true or false, not 1"#,
        ),
        (json!({"kind": "int", "bits": 8}), r#""signed" is missing"#),
        (
            json!({"kind": "varint", "signed": true, "bits": 7}),
            r#""bits" must be one of [8, 16, 32, 64], not 7"#,
        ),
        (json!({"kind": "float", "bits": "32"}), r#""bits" must be one of [16, 32, 64], not "32""#),
        (json!({"kind": "angle", "bits": 1}), r#""bits" must be an integer from 2 to 32, not 1"#),
        (json!({"kind": "quat", "bits": 33}), r#""bits" must be an integer from 2 to 32, not 33"#),
        (
            json!({"kind": "range", "min": 0, "max": "9"}),
            r#""min" must be a 64-bit integer in a string, not 0"#,
        ),
        (
            json!({"kind": "range", "min": "0", "max": "18446744073709551616"}),
            r#""max" must be a 64-bit integer"#,
        ),
        (json!({"kind": "range", "min": "5", "max": "4"}), "Range(5, 4) must have min <= max"),
        (
            json!({"kind": "range", "min": "-1", "max": "18446744073709551615"}),
            "span at most 64 bits",
        ),
        (
            json!({"kind": "quant", "min": 1, "max": 1, "bits": 8}),
            "Quant(1.0, 1.0, 8) must have min < max",
        ),
        (json!({"kind": "quant", "min": -1e308, "max": 1e308, "bits": 8}), "a finite span"),
        (
            json!({"kind": "text", "max": -1}),
            r#""max" must be an integer from 0 to 4294967295, not -1"#,
        ),
        (json!({"kind": "list", "max": 4}), r#""item" is missing"#),
        (json!({"kind": "fixed_point"}), r#"unknown kind `fixed_point`: "as" is missing"#),
        (json!({"kind": "enum", "variants": []}), "an enum must have a variant"),
        (json!("bool"), r#"expected an object with "kind", found "bool""#),
        (
            json!({"kind": "enum", "variants": [{"name": "A", "fields": []}, {"name": "A", "fields": []}]}),
            "two variants are named `A`",
        ),
    ];
    for (layout, cause) in cases {
        let message = refusal(&with_layout(layout));
        assert!(message.starts_with("invalid catalog: event `Hit`: field `damage`: "), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn names_must_differ_and_messages_must_be_sorted() {
    let commands = |names: [&str; 2]| {
        let entries =
            names.map(|name| json!({"name": name, "delivery": "best_effort", "fields": []}));
        json!({"format": 1, "events": [], "commands": entries})
    };
    assert!(refusal(&commands(["Go", "Go"])).ends_with("two commands are named `Go`"));
    assert!(
        refusal(&commands(["a", "Z"]))
            .ends_with("sorted by the bytes of their names, but `a` is before `Z`")
    );
    parse(&commands(["Z", "a"]));

    let field = json!({"name": "x", "layout": {"kind": "bool"}});
    assert!(
        refusal(&document(json!([field, field])))
            .ends_with("event `Hit`: two fields are named `x`")
    );
}

#[test]
fn a_later_format_is_refused_before_its_contents_are_read() {
    assert_eq!(
        refusal(&json!({"format": 2, "messages": {}})),
        "invalid catalog: it has format 2, and this version of subs reads format 1"
    );
}

#[test]
fn unknown_keys_are_ignored_at_every_level() {
    let extended = json!({"format": 1, "game": "x", "commands": [], "events": [
        {"name": "Hit", "delivery": "best_effort", "priority": 3, "fields": [
            {"name": "damage", "doc": [], "layout": {"kind": "bool", "bits": "n/a"}}]}]});
    assert_eq!(parse(&extended), parse(&with_layout(json!({"kind": "bool"}))));
}

#[test]
fn an_unknown_kind_keeps_its_stand_in() {
    let catalog = parse(&with_layout(json!({"kind": "trit", "base": 3, "as": {"kind": "bool"}})));
    assert!(catalog.to_json().contains(r#""layout":{"kind":"trit","as":{"kind":"bool"}}"#));
}

#[test]
fn size_is_limited() {
    let mut text = document(json!([])).to_string().into_bytes();
    text.resize(1 << 20, b' ');
    Catalog::from_json(&text).unwrap();
    text.push(b' ');
    let message = Catalog::from_json(&text).unwrap_err().to_string();
    assert!(message.ends_with("it has 1048577 bytes, and the limit is 1048576"), "{message}");
}

#[test]
fn nesting_is_limited() {
    let nested = |depth: usize| {
        with_layout((1..depth).fold(json!({"kind": "bool"}), |inner, _| {
            json!({"kind": "enum", "variants": [{"name": "A", "fields": [{"name": "0", "layout": inner}]}]})
        }))
    };
    parse(&nested(24));
    assert!(refusal(&nested(25)).ends_with("layouts nest more than 24 deep"));
    assert!(
        Catalog::from_json(&[b'['; 100_000]).unwrap_err().to_string().contains("recursion limit")
    );
}

#[test]
fn values_that_take_no_bits_are_limited() {
    let unit = json!({"kind": "struct", "fields": []});
    let list = |max: u32, item: &Value| json!({"kind": "list", "max": max, "item": item});
    let array = |len: u32, item: &Value| json!({"kind": "array", "len": len, "item": item});
    let bit = json!({"kind": "bool"});

    parse(&with_layout(list(256, &unit)));
    parse(&with_layout(list(u32::MAX, &json!({"kind": "tuple", "items": [bit, unit]}))));
    for layout in [
        list(257, &unit),
        array(u32::MAX, &json!({"kind": "range", "min": "7", "max": "7"})),
        array(u32::MAX, &array(0, &bit)),
        array(u32::MAX, &json!({"kind": "enum", "variants": [{"name": "Only", "fields": []}]})),
        array(u32::MAX, &json!({"kind": "later", "as": unit})),
        array(u32::MAX, &array(u32::MAX, &array(u32::MAX, &unit))),
        array(16, &array(16, &unit)),
        json!({"kind": "option", "item": list(2, &list(257, &unit))}),
    ] {
        assert!(refusal(&with_layout(layout)).contains("more than 256 values that take no bits"));
    }
}

#[test]
fn a_file_may_be_reformatted_but_must_stay_utf8() {
    let original = with_layout(json!({"kind": "quant", "min": -8.0, "max": 0.1, "bits": 9}));
    let resaved = format!("{original:#}\n")
        .replace('\n', "\r\n")
        .replace("-8.0", "-8")
        .replace(": 9", ": 9.0");
    assert_eq!(Catalog::from_json(resaved.as_bytes()).unwrap(), parse(&original));

    let marked = format!("\u{feff}{original}");
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [marked.as_bytes(), &utf16] {
        assert!(
            Catalog::from_json(bytes)
                .unwrap_err()
                .to_string()
                .contains("UTF-8 with no byte-order mark")
        );
    }
}

#[test]
fn a_peers_name_cannot_forge_a_log_line() {
    let message = refusal(&document(json!([{"name": "x\nERROR \u{1b}[2J"}])));
    assert!(message.contains(r"field `x\nERROR \u{1b}[2J`"), "{message}");
}

#[test]
fn floats_survive_the_json_exactly() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let max = f64::from_bits(rng.u64(1..f64::MAX.to_bits()));
        let text = parse(&with_layout(json!({"kind": "quant", "min": 0, "max": max, "bits": 8})))
            .to_json();
        let written = text.split(r#""max":"#).nth(1).unwrap().split(',').next().unwrap();
        assert_eq!(written.parse::<f64>().unwrap().to_bits(), max.to_bits());
    }
}
