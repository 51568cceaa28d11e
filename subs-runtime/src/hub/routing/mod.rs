//! Decides who hears what. Each session's result is a sorted list of the page's events.

mod buckets;
mod filter;
mod grid;
mod level;
mod mark;
mod nearby;
mod shortlist;

pub(super) use nearby::Nearby;

use super::growth;
use super::interest::Place;
use crate::wire::SessionId;
use buckets::Buckets;

/// A place from which an event can be seen. An event has one for each entity that its route names.
#[derive(Clone, Copy)]
struct Probe {
    place: Place,
    /// Infinite if the route has none.
    radius: f32,
    event: u32,
}

/// This tick's events, filed by how they find their sessions. Every list is in the order of events.
#[derive(Default)]
pub(super) struct Routes {
    probes: Vec<Probe>,
    /// Whether some event has two probes, and so could be found twice.
    repeats: bool,
    /// Whether some probe's z is not 0.
    has_depth: bool,
    visible: Vec<u32>,
    broadcasts: Vec<u32>,
    /// By slot: owner, group and session events.
    direct: Buckets<u32>,
    /// By slot: events whose `except` names the session.
    excluded: Buckets<u32>,
    /// Whether the last three are all empty.
    only_seen: bool,
}

/// Room to combine one session's lists.
#[derive(Default)]
pub(super) struct MergeSpace {
    partial: Vec<u32>,
    whole: Vec<u32>,
    kept: Vec<u32>,
}

impl Routes {
    pub(super) fn clear(&mut self) {
        self.probes.clear();
        (self.repeats, self.has_depth) = (false, false);
        self.visible.clear();
        self.broadcasts.clear();
        self.direct.clear();
        self.excluded.clear();
    }

    #[inline]
    pub(super) fn add_probe(&mut self, event: u32, place: Place, radius: f32) {
        self.has_depth |= place.at[2] != 0.0;
        self.probes.push(Probe { place, radius, event });
    }

    /// As `add_probe`, for an event that may have several.
    pub(super) fn add_one_of_probes(&mut self, event: u32, place: Place, radius: f32) {
        self.repeats |= self.probes.last().is_some_and(|last| last.event == event);
        self.add_probe(event, place, radius);
    }

    #[inline]
    pub(super) fn add_visible(&mut self, event: u32) {
        self.visible.push(event);
    }

    pub(super) fn add_broadcast(&mut self, event: u32) {
        self.broadcasts.push(event);
    }

    pub(super) fn add_direct(&mut self, event: u32, sessions: impl IntoIterator<Item = SessionId>) {
        sessions.into_iter().for_each(|session| self.direct.push(session.slot() as u32, event));
    }

    /// As `add_direct`, where a session may be named twice.
    pub(super) fn add_direct_once(
        &mut self,
        event: u32,
        sessions: impl Iterator<Item = SessionId>,
    ) {
        let start = self.direct.len();
        self.add_direct(event, sessions);
        self.direct.dedup_keys_from(start);
    }

    pub(super) fn exclude(&mut self, event: u32, session: SessionId) {
        self.excluded.push(session.slot() as u32, event);
    }

    pub(super) fn seal(&mut self, slots: usize) {
        self.direct.sort(slots);
        self.excluded.sort(slots);
        self.only_seen = self.broadcasts.len() + self.direct.len() + self.excluded.len() == 0;
    }

    pub(super) fn has_probes(&self) -> bool {
        !self.probes.is_empty()
    }

    /// What a session that sees the whole world sees.
    pub(super) fn visible(&self) -> &[u32] {
        &self.visible
    }

    /// Whether a session hears only what it sees.
    pub(super) fn only_seen(&self) -> bool {
        self.only_seen
    }

    /// All that the session in `slot` hears, given what it has `seen`.
    #[inline(always)]
    pub(super) fn heard<'a>(
        &'a self,
        slot: usize,
        seen: &'a [u32],
        space: &'a mut MergeSpace,
    ) -> &'a [u32] {
        if self.only_seen { seen } else { self.combine(slot, seen, space) }
    }

    fn combine<'a>(&'a self, slot: usize, seen: &'a [u32], space: &'a mut MergeSpace) -> &'a [u32] {
        let (direct, excluded) = (self.direct.get(slot), self.excluded.get(slot));
        let unseen = merge(direct, &self.broadcasts, &mut space.partial);
        let all = merge(seen, unseen, &mut space.whole);
        if excluded.is_empty() {
            return all;
        }
        space.kept.clear();
        space.kept.extend(all.iter().filter(|event| excluded.binary_search(event).is_err()));
        &space.kept
    }
}

/// Merges two sorted lists with no branch on their order, which nothing could predict.
#[inline]
fn merge<'a>(left: &'a [u32], right: &'a [u32], out: &'a mut Vec<u32>) -> &'a [u32] {
    if let ([], only) | (only, []) = (left, right) {
        return only;
    }
    let out = &mut growth::at_least(out, left.len() + right.len())[..left.len() + right.len()];
    let (mut l, mut r) = (0, 0);
    while l < left.len() && r < right.len() {
        let from_left = left[l] < right[r];
        out[l + r] = left[l].min(right[r]);
        l += usize::from(from_left);
        r += usize::from(!from_left);
    }
    out[l + r..].copy_from_slice(if l < left.len() { &left[l..] } else { &right[r..] });
    out
}
