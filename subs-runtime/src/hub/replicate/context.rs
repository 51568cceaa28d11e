//! What every session's comparison reads.

use super::store::Store;
use crate::hub::world::{Groups, Shows, Views};

#[derive(Clone, Copy)]
pub(crate) struct Replication<'a> {
    pub tick: u64,
    pub store: &'a Store,
    pub views: &'a Views,
    pub groups: &'a Groups,
    pub shows: &'a Shows,
    /// The most that a frame's entries, changes and exits take, with their blocks' headers.
    pub budget: usize,
}
