//! How a value lies on the wire, as `const` data.

/// The wire form of one value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Layout {
    /// One bit.
    Bool,
    /// A fixed-width integer, in two's complement if signed.
    #[non_exhaustive]
    Int {
        /// Whether it can be negative.
        signed: bool,
        /// Its width, 1 to 64.
        bits: u32,
    },
    /// A LEB128 integer, zigzagged if signed.
    #[non_exhaustive]
    VarInt {
        /// Whether it can be negative.
        signed: bool,
        /// The width that its values fit: 8, 16, 32 or 64.
        bits: u32,
    },
    /// An integer as its distance from `min`, in the fewest bits that hold `max - min`.
    #[non_exhaustive]
    Range {
        /// The smallest value.
        min: i128,
        /// The largest value.
        max: i128,
    },
    /// An IEEE 754 float.
    #[non_exhaustive]
    Float {
        /// 16, 32 or 64.
        bits: u32,
    },
    /// A float rounded to even steps between two bounds.
    #[non_exhaustive]
    Quant {
        /// The smallest value.
        min: f64,
        /// The largest value.
        max: f64,
        /// The width of the step number.
        bits: u32,
    },
    /// Radians, wrapped to one turn.
    #[non_exhaustive]
    Angle {
        /// The width of the step number.
        bits: u32,
    },
    /// A rotation, as its three smallest components.
    #[non_exhaustive]
    Quat {
        /// The width of each of the three.
        bits: u32,
    },
    /// An entity's net id, as a varint.
    Entity,
    /// A varint length, then UTF-8.
    #[non_exhaustive]
    Text {
        /// The most bytes.
        max: usize,
    },
    /// A varint length, then raw bytes.
    #[non_exhaustive]
    Bytes {
        /// The most bytes.
        max: usize,
    },
    /// A varint count, then the items.
    #[non_exhaustive]
    List {
        /// The most items.
        max: usize,
        /// The form of each.
        item: &'static Layout,
    },
    /// A fixed number of items.
    #[non_exhaustive]
    Array {
        /// How many.
        len: usize,
        /// The form of each.
        item: &'static Layout,
    },
    /// One bit, then the item if the bit is set.
    #[non_exhaustive]
    Option {
        /// The form of the item.
        item: &'static Layout,
    },
    /// Unnamed values, one after another.
    #[non_exhaustive]
    Tuple {
        /// Their forms, in order.
        items: &'static [Layout],
    },
    /// Named values, one after another.
    #[non_exhaustive]
    Struct {
        /// The fields, in order.
        fields: &'static [Field],
    },
    /// A variant's position in the fewest bits, then its fields.
    #[non_exhaustive]
    Enum {
        /// The variants, in order.
        variants: &'static [Variant],
    },
}

/// A field that travels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Field {
    /// Its wire name; `"0"`, `"1"` and so on in a tuple struct.
    pub name: &'static str,
    /// Its wire form.
    pub layout: Layout,
    /// Whether it decodes as `Default` when the sender does not have it.
    pub default: bool,
}

/// A variant of an enum that travels.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variant {
    /// Its wire name.
    pub name: &'static str,
    /// Its fields, in order.
    pub fields: &'static [Field],
}
