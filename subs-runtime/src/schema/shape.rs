//! A layout as owned data, which is how the catalog holds it: a peer's layouts are not `'static`.

use std::fmt;

use serde::{Serialize, Serializer};

use crate::codec::{Field, Layout};

/// The owned twin of [`Layout`]; it serializes to the catalog's JSON.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub(super) enum Shape {
    Bool,
    Int {
        signed: bool,
        bits: u32,
    },
    VarInt {
        signed: bool,
        bits: u32,
    },
    Range {
        #[serde(serialize_with = "decimal")]
        min: i128,
        #[serde(serialize_with = "decimal")]
        max: i128,
    },
    Float {
        bits: u32,
    },
    Quant {
        min: f64,
        max: f64,
        bits: u32,
    },
    Angle {
        bits: u32,
    },
    Quat {
        bits: u32,
    },
    Entity,
    Text {
        max: usize,
    },
    Bytes {
        max: usize,
    },
    List {
        max: usize,
        item: Box<Shape>,
    },
    Array {
        len: usize,
        item: Box<Shape>,
    },
    Option {
        item: Box<Shape>,
    },
    Tuple {
        items: Vec<Shape>,
    },
    Struct {
        fields: Vec<FieldShape>,
    },
    Enum {
        variants: Vec<VariantShape>,
    },
    /// A kind from a later version: it can be skipped, but not understood.
    #[serde(untagged)]
    Unknown {
        kind: String,
        #[serde(rename = "as")]
        stand_in: Box<Shape>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct FieldShape {
    pub(super) name: String,
    pub(super) layout: Shape,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) default: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct VariantShape {
    pub(super) name: String,
    pub(super) fields: Vec<FieldShape>,
}

/// JavaScript would round a JSON number above 2^53.
fn decimal<S: Serializer>(bound: &i128, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(bound)
}

impl FieldShape {
    pub(super) fn all(fields: &[Field]) -> Vec<Self> {
        let owned = |field: &Field| Self {
            name: field.name.to_owned(),
            layout: Shape::of(&field.layout),
            default: field.default,
        };
        fields.iter().map(owned).collect()
    }
}

impl Shape {
    fn of(layout: &Layout) -> Self {
        let boxed = |item: &Layout| Box::new(Self::of(item));
        match *layout {
            Layout::Bool => Self::Bool,
            Layout::Int { signed, bits } => Self::Int { signed, bits },
            Layout::VarInt { signed, bits } => Self::VarInt { signed, bits },
            Layout::Range { min, max } => Self::Range { min, max },
            Layout::Float { bits } => Self::Float { bits },
            Layout::Quant { min, max, bits } => Self::Quant { min, max, bits },
            Layout::Angle { bits } => Self::Angle { bits },
            Layout::Quat { bits } => Self::Quat { bits },
            Layout::Entity => Self::Entity,
            Layout::Text { max } => Self::Text { max },
            Layout::Bytes { max } => Self::Bytes { max },
            Layout::List { max, item } => Self::List { max, item: boxed(item) },
            Layout::Array { len, item } => Self::Array { len, item: boxed(item) },
            Layout::Option { item } => Self::Option { item: boxed(item) },
            Layout::Tuple { items } => Self::Tuple { items: items.iter().map(Self::of).collect() },
            Layout::Struct { fields } => Self::Struct { fields: FieldShape::all(fields) },
            Layout::Enum { variants } => Self::Enum {
                variants: variants
                    .iter()
                    .map(|variant| VariantShape {
                        name: variant.name.to_owned(),
                        fields: FieldShape::all(variant.fields),
                    })
                    .collect(),
            },
        }
    }
}

/// The outermost layer alone, in the words of the `#[field]` attribute.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("a bool"),
            Self::Int { signed: false, bits: bits @ (8 | 16 | 32 | 64) } => write!(f, "U{bits}"),
            Self::Int { signed: true, bits: bits @ (8 | 16 | 32 | 64) } => write!(f, "I{bits}"),
            Self::Int { signed: false, bits } => write!(f, "unsigned Bits({bits})"),
            Self::Int { signed: true, bits } => write!(f, "signed Bits({bits})"),
            Self::VarInt { signed: false, bits } => write!(f, "a {bits}-bit VarUInt"),
            Self::VarInt { signed: true, bits } => write!(f, "a {bits}-bit VarInt"),
            Self::Range { min, max } => write!(f, "Range({min}, {max})"),
            Self::Float { bits } => write!(f, "F{bits}"),
            Self::Quant { min, max, bits } => write!(f, "Quant({min:?}, {max:?}, {bits})"),
            Self::Angle { bits } => write!(f, "Angle({bits})"),
            Self::Quat { bits } => write!(f, "Quat({bits})"),
            Self::Entity => f.write_str("an entity"),
            Self::Text { max } => write!(f, "text with max = {max}"),
            Self::Bytes { max } => write!(f, "bytes with max = {max}"),
            Self::List { max, .. } => write!(f, "a list with max = {max}"),
            Self::Array { len, .. } => write!(f, "an array of {len}"),
            Self::Option { .. } => f.write_str("an Option"),
            Self::Tuple { items } => write!(f, "a tuple of {}", items.len()),
            Self::Struct { .. } => f.write_str("a struct"),
            Self::Enum { .. } => f.write_str("an enum"),
            Self::Unknown { kind, .. } => write!(f, "the unknown layout {}", Quoted(kind)),
        }
    }
}

/// A name in an error. It may be a peer's, so control characters are escaped.
pub(super) struct Quoted<'a>(pub(super) &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.0.escape_debug())
    }
}
