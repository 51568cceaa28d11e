//! The codecs, through `to_bytes` and `from_bytes`.

mod errors;
mod floats;
#[cfg(feature = "glam")]
mod glam;
mod golden;
mod properties;
mod saturate;
