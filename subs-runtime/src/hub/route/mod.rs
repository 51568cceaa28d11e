//! Decides who hears what. Each session's result is a sorted list of the tick's events.

mod buckets;
mod cells;
mod filter;
mod further;
mod grid;
mod hearers;
mod level;
mod mark;
mod nearby;
mod routes;
mod shortlist;

pub(crate) use cells::Cells;
pub(crate) use further::FurtherViews;
pub(crate) use hearers::hearers;
pub(crate) use level::reach;
pub(crate) use nearby::{Matches, Nearby, Searcher};
pub(crate) use routes::{MergeSpace, Routes};
