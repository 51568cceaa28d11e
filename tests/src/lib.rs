//! Helpers shared by the integration tests.

pub mod links;
mod manual;
pub mod samples;
