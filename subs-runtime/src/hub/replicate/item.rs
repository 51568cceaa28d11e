//! An entry or a change that a session is due.

use super::record::StateMask;
use crate::hub::world::EntitySlot;

#[derive(Clone, Copy)]
pub(super) struct Item {
    pub slot: EntitySlot,
    /// The states that the client has, none for an entry; those that it should; and those of the
    /// latter that it needs.
    pub has: StateMask,
    pub should: StateMask,
    pub needs: StateMask,
    /// The first tick whose changes the client lacks.
    pub from: u64,
    /// The length of its record.
    pub len: u32,
    /// Whether the entity is a plain holding once this is sent.
    pub is_plain: bool,
    pub is_own: bool,
    /// The square of how far it is from the nearest viewpoint. Only the budget fills it in.
    pub distance: f32,
    pub is_sent: bool,
}

impl Item {
    #[inline]
    pub(super) fn is_entry(&self) -> bool {
        self.has == 0
    }

    #[inline]
    pub(super) fn removed(&self) -> StateMask {
        self.has & !self.should
    }
}
