//! Sixty-four sessions at a time.

use std::sync::Arc;

use crate::shared::FrameSlots;

/// The slots of one row, as masks.
#[derive(Default)]
pub(crate) struct Row {
    /// Known once any of them has had a session.
    pub frame_slots: Option<Arc<FrameSlots>>,
    pub occupied: u64,
    /// Those whose session must be looked at in every tick: its outbox is not settled, or it sees
    /// the whole world. A bit that is set needlessly is cleared in the slot's next turn.
    pub needs_visit: u64,
}
