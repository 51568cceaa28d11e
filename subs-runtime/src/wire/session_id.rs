//! The name of one connection.

use std::fmt;

use crate::schema::Group;

/// Names one session. Once the session has left, its id names nobody.
///
/// It is also a [`Group`] of one, to [`show`](crate::Hub::show) an entity to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionId(u64);

impl SessionId {
    pub(crate) const fn new(slot: u32, generation: u32) -> Self {
        Self((generation as u64) << 32 | slot as u64)
    }

    pub(crate) const fn from_wire(number: u64) -> Self {
        Self(number)
    }

    /// The id as a number, as the session's client knows it.
    pub const fn get(self) -> u64 {
        self.0
    }

    pub(crate) const fn slot(self) -> usize {
        self.0 as u32 as usize
    }

    pub(crate) const fn generation(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// The id of the next session to use this slot.
    pub(crate) const fn successor(self) -> Self {
        Self(self.0.wrapping_add(1 << 32))
    }
}

impl Group for SessionId {
    fn id(&self) -> u64 {
        self.0
    }
}

impl fmt::Debug for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "SessionId({})", self.0)
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}
