//! The links that come with subs. Each public module is exported from the crate's root.

pub mod local;
mod socket;
mod stream;
pub mod tcp;
