//! Every entity's states, each encoded once, and what happened to them in this tick.

use smallvec::SmallVec;

use super::grid::Grid;
use super::record::{Audience, Record, StoredState};
use crate::hub::emit::{StateWrite, StateWrites};
use crate::hub::log::{INLINE_LEN, TickEvents};
use crate::hub::route::reach;
use crate::hub::world::{Entities, Entity, EntitySlot, Views};
use crate::schema::Descriptor;
use crate::stats::{DropCause, Metrics};
use crate::util::growth;
use crate::util::simd::{Wide, prefetch_all};
use crate::wire::record::MAX_PARTS;
use crate::wire::{SessionId, fill_holes};

/// How many writes ahead a record is brought into the cache.
const FETCH_AHEAD: usize = 8;

/// What a comparison needs to know of every entity in reach, in four bytes.
#[derive(Clone, Copy, Default)]
pub(super) struct Status(pub u32);

impl Status {
    pub(super) const HAS_GROUP_STATE: u32 = 1 << 31;
    /// In this tick it gained or lost a public state, or ended.
    pub(super) const RESHAPED: u32 = 1 << 30;
    /// In this tick a public state changed. The bits of `UPDATE` say which update has it.
    pub(super) const UPDATED: u32 = 1 << 29;
    pub(super) const ENDED: u32 = 1 << 28;
    pub(super) const HAS_OWNER_STATE: u32 = 1 << 27;
    pub(super) const UPDATE: u32 = (1 << 27) - 1;

    #[inline]
    pub(super) fn has_any(self, flags: u32) -> bool {
        self.0 & flags != 0
    }
}

/// One state in one of the tick's updates.
pub(super) struct UpdatePart {
    pub update: u32,
    pub kind: u32,
    pub len: u32,
}

pub(crate) struct Store {
    /// The tag and the route of each member of the set.
    kinds: Vec<(u16, Audience)>,
    /// By entity slot, as is `statuses`.
    pub(super) records: Vec<Record>,
    pub(super) statuses: Vec<Status>,
    pub(super) grid: Grid,
    /// By session slot.
    owned: Vec<SmallVec<[EntitySlot; 4]>>,
    /// For each entity whose public states changed in this tick, a record of just those: what a
    /// session that is up to date gets.
    pub updates: TickEvents,
    pub(super) update_parts: Vec<UpdatePart>,
    /// The kind of all those parts, if they have one.
    pub(super) only_kind: Option<usize>,
    /// The slots whose status says something of this tick.
    flagged: Vec<EntitySlot>,
    pub(super) any_reshaped: bool,
    /// Room to put one state or record together.
    finished: Vec<u8>,
}

impl Store {
    pub(crate) fn new(descriptors: &[Descriptor], tags: &[u32]) -> Self {
        // A catalog of 1 MiB has far fewer than 2^16 entries.
        let kinds =
            descriptors.iter().zip(tags).map(|(of, &tag)| (tag as u16, Audience::of(of.route)));
        Self {
            kinds: kinds.collect(),
            records: Vec::new(),
            statuses: Vec::new(),
            grid: Grid::new(),
            owned: Vec::new(),
            updates: TickEvents::default(),
            update_parts: Vec::new(),
            only_kind: None,
            flagged: Vec::new(),
            any_reshaped: false,
            finished: Vec::new(),
        }
    }

    /// Takes in the tick's `writes`, of which the last for each state wins.
    pub(crate) fn write(
        &mut self,
        wide: Option<Wide>,
        tick: u64,
        writes: &StateWrites<EntitySlot>,
        entities: &Entities,
        metrics: &mut Metrics,
    ) {
        if self.records.len() < entities.slot_count() {
            growth::extend(&mut self.records, entities.slot_count());
            growth::extend(&mut self.statuses, entities.slot_count());
        }
        for (place, &StateWrite { entity, kind, value }) in writes.writes.iter().enumerate().rev() {
            let ahead =
                &self.records[writes.writes[place.saturating_sub(FETCH_AHEAD)].entity as usize];
            prefetch_all(wide, ahead);
            let (record, (tag, audience)) =
                (&mut self.records[entity as usize], self.kinds[kind as usize]);
            let Some(state) = find_or_add(record, kind as u16, tag, audience) else {
                if value.is_some() {
                    metrics.count_refusals(kind as usize, DropCause::TooManyStates, 1);
                }
                continue;
            };
            if std::mem::replace(&mut state.written_at, tick) == tick {
                continue;
            }
            let bytes = value.map(|value| {
                if let Some(group) = value.group.map(|group| writes.groups[group as usize]) {
                    **state.group.get_or_insert_with(|| Box::new(group)) = group;
                }
                if value.holes.len == 0 {
                    return &writes.bytes[value.bytes.range()];
                }
                self.finished.clear();
                let (holes, net_id) =
                    (&writes.holes[value.holes.range()], |id| entities.wire_id(id));
                fill_holes(&writes.bytes, value.bytes.range(), holes, net_id, &mut self.finished);
                &self.finished[..]
            });
            if bytes != state.is_set.then_some(&state.bytes[..]) {
                (state.changed_at, state.was_set, state.is_set) =
                    (tick, state.is_set, bytes.is_some());
                let bytes = bytes.unwrap_or_default();
                state.bytes.resize(bytes.len(), 0);
                state.bytes.copy_from_slice(bytes);
            }
        }
    }

    /// Brings the grid, the owners and the statuses up to date with the world. Call it after `write`.
    pub(crate) fn follow(&mut self, tick: u64, entities: &mut Entities, views: &Views) {
        self.tune_grid(views);
        entities.drain_changed(|slot, entity| self.follow_entity(tick, slot, entity, views));
        for &slot in entities.ended_slots() {
            self.grid.remove(slot);
            self.set_owner(slot, None);
            self.flag(slot, Status::ENDED | Status::RESHAPED);
        }
        let first_kind = self.update_parts.first().map(|part| part.kind);
        let is_of_all = |&kind: &u32| self.update_parts.iter().all(|part| part.kind == kind);
        self.only_kind = first_kind.filter(is_of_all).map(|kind| kind as usize);
    }

    /// The best width is the lower quartile of the radii: a wide view costs more in narrow cells,
    /// but only by as many as it sees.
    fn tune_grid(&mut self, views: &Views) {
        // For each exponent, how many radii have it, and the largest.
        let (mut classes, mut viewers) = ([(0, 0f32); 256], 0);
        for (slot, view) in views.by_slot().iter().enumerate() {
            let radius = view.radius + views.extras(slot).0;
            if view.has_viewpoint() && radius > 0.0 {
                let (count, largest) = &mut classes[usize::from((radius.to_bits() >> 23) as u8)];
                (*count, *largest, viewers) = (*count + 1, largest.max(radius), viewers + 1);
            }
        }
        let mut below = 0;
        let quartile = classes.iter().find(|(count, _)| {
            below += count;
            below * 4 > viewers
        });
        if let Some(&(_, radius)) = quartile {
            self.grid.tune(reach(radius) * 1.001, viewers);
        }
    }

    #[inline]
    fn follow_entity(&mut self, tick: u64, slot: EntitySlot, entity: &Entity, views: &Views) {
        let owner = entity.owner.filter(|&owner| views.contains(owner));
        self.set_owner(slot, owner.map(|owner| owner.slot() as u32));
        let record = &mut self.records[slot as usize];
        record.net_id = entity.net_id.get();

        let (mut flags, mut changed, mut is_visible) = (0, 0, false);
        for (at, state) in record.states.iter().enumerate() {
            is_visible |= state.is_set && state.audience != Audience::Owner;
            match state.audience {
                Audience::Known if state.changed_at != tick => {}
                Audience::Known if state.is_set != state.was_set => flags |= Status::RESHAPED,
                Audience::Known => changed |= 1 << at,
                Audience::Owner if state.is_set => flags |= Status::HAS_OWNER_STATE,
                Audience::Group if state.is_set => flags |= Status::HAS_GROUP_STATE,
                Audience::Owner | Audience::Group => {}
            }
        }
        if is_visible && !entity.is_hidden {
            self.grid.put(slot, entity.place());
            if changed != 0 && flags & (Status::RESHAPED | Status::HAS_GROUP_STATE) == 0 {
                flags |= self.add_update(slot, changed);
            }
        } else {
            self.grid.remove(slot);
        }
        self.flag(slot, flags);
    }

    /// Gives the flags that say where it is.
    #[inline]
    fn add_update(&mut self, slot: EntitySlot, changed: u64) -> u32 {
        let update = self.updates.len() as u32;
        self.finished.clear();
        self.records[slot as usize].write(changed, 0, &mut self.finished, |kind, len| {
            self.update_parts.push(UpdatePart { update, kind: kind as u32, len: len as u32 });
        });
        let len = self.finished.len();
        if update > Status::UPDATE || !self.updates.has_room(len) {
            self.update_parts.retain(|part| part.update != update);
            // Each session then finds the change for itself.
            return Status::RESHAPED;
        }
        self.finished.extend_from_slice(&[0; INLINE_LEN]);
        self.updates.push(0, &self.finished, len);
        Status::UPDATED | update
    }

    #[inline]
    fn flag(&mut self, slot: EntitySlot, flags: u32) {
        self.statuses[slot as usize] = Status(flags);
        self.any_reshaped |= flags & Status::RESHAPED != 0;
        if flags & (Status::RESHAPED | Status::UPDATED) != 0 {
            self.flagged.push(slot);
        }
    }

    #[inline]
    fn set_owner(&mut self, slot: EntitySlot, owner: Option<u32>) {
        let earlier = self.records[slot as usize].owner;
        if earlier.map(|(owner, _)| owner) == owner {
            return;
        }
        if let Some((earlier, place)) = earlier {
            let owned = &mut self.owned[earlier as usize];
            owned.swap_remove(place as usize);
            if let Some(&moved) = owned.get(place as usize) {
                self.records[moved as usize].owner = Some((earlier, place));
            }
        }
        self.records[slot as usize].owner = owner.map(|owner| {
            let owned = &mut growth::at_least(&mut self.owned, owner as usize + 1)[owner as usize];
            owned.push(slot);
            (owner, owned.len() as u32 - 1)
        });
    }

    #[inline]
    pub(super) fn owned_by(&self, session_slot: usize) -> &[EntitySlot] {
        self.owned.get(session_slot).map_or(&[], |owned| owned)
    }

    pub(crate) fn remove_session(&mut self, session: SessionId) {
        for slot in self.owned.get_mut(session.slot()).map(std::mem::take).unwrap_or_default() {
            self.records[slot as usize].owner = None;
        }
    }

    pub(crate) fn end_tick(&mut self) {
        for slot in self.flagged.drain(..) {
            let status = &mut self.statuses[slot as usize];
            if status.has_any(Status::ENDED) {
                self.records[slot as usize].states.clear();
            }
            status.0 &= Status::HAS_GROUP_STATE | Status::HAS_OWNER_STATE;
        }
        self.updates.clear();
        self.update_parts.clear();
        self.any_reshaped = false;
    }
}

/// `None` if the record is full.
#[inline]
fn find_or_add(
    record: &mut Record,
    kind: u16,
    tag: u16,
    audience: Audience,
) -> Option<&mut StoredState> {
    let states = &mut record.states;
    let at = states.iter().position(|state| state.kind == kind).unwrap_or(states.len());
    if at == states.len() && at < MAX_PARTS {
        // Tick 0 may be the present one, and no tick is this.
        let (bytes, never) = (SmallVec::new(), u64::MAX);
        states.push(StoredState {
            bytes,
            group: None,
            changed_at: never,
            written_at: never,
            kind,
            tag,
            audience,
            is_set: false,
            was_set: false,
        });
    }
    states.get_mut(at)
}
