//! Values to bits, and back.

mod layout;

pub use layout::{Field, Layout, Variant};
