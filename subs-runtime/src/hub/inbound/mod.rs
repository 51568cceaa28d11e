//! What the hub keeps about its links' input: commands, and sessions that are detached.

mod commands;
mod detached;

pub(crate) use commands::{CommandReader, Reading};
pub(crate) use detached::DetachedSessions;
