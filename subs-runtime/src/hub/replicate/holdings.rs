//! What one session's client has of the world.

use std::collections::VecDeque;

use super::record::StateMask;
use super::store::{Status, Store};
use crate::hub::world::{Entity, EntitySlot};
use crate::stats::Traffic;
use crate::util::growth;
use crate::util::simd::{Wide, prefetch};
use crate::wire::ExitCause;
use crate::wire::record::Exit;

/// An entity of which the client has other than just the public states, or that is known other than
/// by sight, or whose entry or change the budget has held back.
#[derive(Clone, Copy)]
pub(super) struct Tracked {
    pub slot: EntitySlot,
    /// The low bits of `lacks_from`.
    from: u32,
    /// None of them, if it has yet to enter.
    pub has: StateMask,
}

impl Tracked {
    #[inline]
    pub(super) fn new(slot: EntitySlot, has: StateMask, lacks_from: u64) -> Self {
        Self { slot, from: lacks_from as u32, has }
    }

    /// The first tick whose changes the client lacks, given the present one.
    #[inline]
    pub(super) fn lacks_from(&self, tick: u64) -> u64 {
        tick - u64::from((tick as u32).wrapping_sub(self.from))
    }
}

/// What its frames have carried.
#[derive(Clone, Copy, Default)]
pub(super) struct Sent {
    pub entries: u64,
    pub changes: u64,
    pub exits: u64,
    pub held_back: u64,
}

impl Sent {
    #[inline]
    pub(super) fn add(&mut self, more: &Self) {
        self.entries += more.entries;
        self.changes += more.changes;
        self.exits += more.exits;
        self.held_back += more.held_back;
    }

    pub(super) fn traffic(&self) -> Traffic {
        let &Self { entries, changes, exits, held_back } = self;
        Traffic { entries, changes, exits, held_back, ..Traffic::default() }
    }
}

/// It must have a comparison committed, or be skipped, in every tick: slots are used again.
#[derive(Default)]
pub(crate) struct Holdings {
    /// The entities in sight of which the client has just the public states, as most are.
    pub(super) plain: Vec<EntitySlot>,
    pub(super) tracked: Vec<Tracked>,
    /// Exits that are decided and not sent, each with the tick that decided it.
    pub(super) exits: VecDeque<(u64, Exit)>,
    pub(super) sent: Sent,
    /// If `is_owed`, the first tick whose changes to `plain` the client lacks.
    pub(super) owed_from: u64,
    /// The tick of the oldest event that its last frame left waiting.
    pub(super) blocked_from: Option<u64>,
    /// Frames that the budget has cut since the longest wait last had its turn.
    pub(super) cut_frames: u8,
    pub(super) is_owed: bool,
    pub(super) takes_state: bool,
    /// Whether the client has been told so, and it is still true.
    pub(super) is_complete: bool,
}

impl Holdings {
    pub(crate) fn new(takes_state: bool) -> Self {
        Self { takes_state, ..Self::default() }
    }

    /// Whether it was skipped with news, and has had no frame since.
    #[inline]
    pub(crate) fn is_owed(&self) -> bool {
        self.is_owed
    }

    #[inline]
    pub(crate) fn plain(&self) -> &[EntitySlot] {
        &self.plain
    }

    #[inline(always)]
    pub(crate) fn fetch_tracked(&self, wide: Option<Wide>) {
        if let Some(first) = self.tracked.first() {
            prefetch(wide, first);
        }
    }

    pub(crate) fn traffic(&self) -> Traffic {
        self.sent.traffic()
    }

    pub(crate) fn holds(&self, entity: &Entity) -> bool {
        entity.slot().is_some_and(|slot| {
            self.plain.contains(&slot)
                || self.tracked.iter().any(|tracked| tracked.slot == slot && tracked.has != 0)
                || self.exits.iter().any(|(_, exit)| exit.net_id() == entity.net_id.get())
        })
    }

    /// Takes the plain holdings at the `vacated` places away, and adds others.
    #[inline(always)]
    pub(super) fn replace_plain(&mut self, vacated: &mut Vec<u32>, added: &mut Vec<EntitySlot>) {
        while !added.is_empty()
            && let Some(place) = vacated.pop()
        {
            self.plain[place as usize] = added.swap_remove(added.len() - 1);
        }
        vacated.sort_unstable();
        vacated.iter().rev().for_each(|&place| _ = self.plain.swap_remove(place as usize));
        let len = self.plain.len() + added.len();
        growth::reserve(&mut self.plain, len);
        added.iter().for_each(|&slot| self.plain.push(slot));
    }

    /// Frees the room for far more than it holds.
    pub(crate) fn shrink(&mut self) {
        self.plain.shrink_to(self.plain.len() * 5 / 4 + 64);
        self.tracked.shrink_to(self.tracked.len() * 2 + 4);
        self.exits.shrink_to_fit();
    }

    /// Passes a tick with no frame, and notes what a later one could no longer find out.
    pub(crate) fn skip(&mut self, store: &Store, tick: u64, has_interest: bool) {
        self.is_complete &= has_interest;
        if !std::mem::replace(&mut self.is_owed, true) {
            self.owed_from = tick;
        }
        if !store.any_reshaped {
            return;
        }
        let status = |slot: EntitySlot| store.statuses[slot as usize];
        for slot in self.plain.extract_if(.., |slot| status(*slot).has_any(Status::RESHAPED)) {
            let has = store.records[slot as usize].public_before(tick);
            self.tracked.push(Tracked::new(slot, has, self.owed_from));
        }
        let earlier_exits = self.exits.len();
        let ended =
            self.tracked.extract_if(.., |tracked| status(tracked.slot).has_any(Status::ENDED));
        self.exits.extend(ended.filter(|tracked| tracked.has != 0).map(|tracked| {
            (tick, Exit::new(store.records[tracked.slot as usize].net_id, ExitCause::Despawned))
        }));
        // No frame depends on the order of `plain`.
        self.exits.make_contiguous()[earlier_exits..].sort_unstable_by_key(|(_, exit)| exit.0);
    }
}
