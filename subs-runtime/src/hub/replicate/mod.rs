//! State: what must be right after a loss.

mod raw;

pub use raw::StateBlock;
pub(crate) use raw::{RawState, RawStates};
