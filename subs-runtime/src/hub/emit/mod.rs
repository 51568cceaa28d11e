//! Where events wait between `emit` and the end of the tick.

mod batch;
mod emitter;

pub(crate) use batch::{Audience, Batch, Record, Span};
pub use emitter::Emitter;
