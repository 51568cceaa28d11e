//! Entity ids.

use std::fmt;

/// Names an entity: on the server by the game's own id, on a client by its net id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntityId(u64);

impl EntityId {
    /// No entity. It is the default, and what an id that names nothing decodes as.
    pub const NONE: Self = Self(u64::MAX);

    /// Wraps the game's own id: any value, 0 included, but `u64::MAX`, which is [`Self::NONE`].
    #[inline]
    pub const fn new(id: u64) -> Self {
        Self(id)
    }

    /// The number inside.
    #[inline]
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl Default for EntityId {
    fn default() -> Self {
        Self::NONE
    }
}

impl fmt::Debug for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NONE => f.write_str("EntityId::NONE"),
            Self(id) => write!(f, "EntityId({id})"),
        }
    }
}

impl fmt::Display for EntityId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::NONE => f.pad("none"),
            Self(id) => fmt::Display::fmt(&id, f),
        }
    }
}
