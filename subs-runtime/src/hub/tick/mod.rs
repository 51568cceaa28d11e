//! Runs the stages of a tick in their order.

pub(crate) mod budget;
mod spike;
mod state;

pub(crate) use state::TickState;
