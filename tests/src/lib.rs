//! Helpers shared by the integration tests.

pub mod links;
pub mod samples;
