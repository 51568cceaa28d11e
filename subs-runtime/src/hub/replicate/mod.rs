//! State: what must be right after a loss.
//!
//! The [`Store`] has every entity's states, encoded once, and a grid of where the entities lie. Each
//! session's [`Holdings`] say what its client has. A [`Comparison`] finds the difference.

mod budget;
mod candidates;
mod comparison;
mod context;
mod counters;
mod grid;
mod holdings;
mod item;
mod masks;
mod members;
mod raw;
mod record;
mod store;
mod turn;
mod turns;
mod viewers;

pub(crate) use comparison::Comparison;
pub(crate) use context::Replication;
pub(crate) use grid::CellSize;
pub(crate) use holdings::Holdings;
pub use raw::StateBlock;
pub(crate) use raw::{RawState, RawStates};
pub(crate) use store::Store;
pub(crate) use turn::StateTurn;
pub(crate) use turns::Turns;
pub(crate) use viewers::ViewerGroups;
