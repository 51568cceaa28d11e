//! The codecs, through `to_bytes` and `from_bytes`.

mod errors;
mod floats;
mod golden;
mod properties;
mod saturate;
