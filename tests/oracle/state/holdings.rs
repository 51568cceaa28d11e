//! Keeps what one client holds, and checks each frame's state against what it should hold.

use std::collections::{BTreeMap, BTreeSet};

use super::budget::{Due, Fairness};
use super::frame::{BLOCK_HEADER, Frame, Record};
use super::script::Limits;
use super::set::{MARK_PREFIX, STATES, Tag};
use super::tally::Tally;
use super::world::{View, Wanted};
use crate::queue::varint;

/// What the model says of one session in one tick.
pub(super) struct Truth {
    pub tick: u64,
    pub view: View,
    pub has_interest: bool,
}

/// A state, and the tick of the frame that brought it.
type Held = BTreeMap<Tag, (Vec<u8>, u64)>;

/// An exit that the client is owed.
#[derive(Debug)]
struct Leaving {
    since: u64,
    is_despawned: bool,
}

#[derive(Default)]
pub(super) struct Holdings {
    pub held: BTreeMap<u64, Held>,
    /// Among `held`.
    leaving: BTreeMap<u64, Leaving>,
    waits: BTreeMap<u64, u32>,
    fairness: Fairness,
    /// The tick of the oldest event that the last frame left waiting.
    blocked_from: Option<u64>,
    is_complete: bool,
    was_ever_complete: bool,
}

impl Holdings {
    /// `ending` are despawned in this tick. An exit from view is decided only with a frame.
    pub(super) fn start_tick(
        &mut self,
        truth: &Truth,
        ending: &BTreeSet<u64>,
        is_ready: bool,
        tally: &mut Tally,
    ) {
        for &net_id in self.held.keys() {
            let is_despawned = ending.contains(&net_id);
            if is_despawned || is_ready && !truth.view.contains_key(&net_id) {
                self.leaving.entry(net_id).or_insert(Leaving { since: truth.tick, is_despawned });
                tally.meet_if(!is_ready, "a despawn while skipped");
            }
        }
        self.is_complete &= truth.has_interest;
    }

    /// The size of a block with every exit that is owed.
    pub(super) fn exits_len(&self) -> usize {
        let len: usize = self.leaving.keys().map(|net_id| varint(2 * net_id).len()).sum();
        if len == 0 { 0 } else { BLOCK_HEADER + len }
    }

    /// Tells whether the session is surely due something that it cannot take.
    pub(super) fn skip(&mut self, truth: &Truth) -> bool {
        let dues = self.dues(truth);
        if dues.is_empty() {
            self.waits.clear();
        }
        dues.iter().any(|due| due.is_needed)
            || self.held.keys().any(|net_id| !truth.view.contains_key(net_id))
    }

    fn dues(&self, truth: &Truth) -> Vec<Due> {
        let due = |(&net_id, wanted): (&u64, &Wanted)| {
            let held = self.held.get(&net_id);
            if self.leaving.contains_key(&net_id) || held.is_none() && wanted.is_in_margin {
                return None;
            }
            let (mut len, mut is_needed, mut kept) = (0, false, 0);
            for state in &wanted.states {
                let had = held.and_then(|held| held.get(&state.tag));
                let differs = had.is_none_or(|(bytes, _)| *bytes != state.bytes);
                if differs || had.is_some_and(|&(_, since)| state.changed_at > since) {
                    len += 1 + state.bytes.len();
                }
                is_needed |= differs;
                kept += usize::from(had.is_some());
            }
            let removals = held.map_or(0, Held::len) - kept;
            (len + removals > 0).then(|| Due {
                net_id,
                is_entry: held.is_none(),
                is_own: wanted.is_own,
                is_needed: is_needed || removals > 0,
                distance: wanted.distance,
                waited: self.waits.get(&net_id).copied().unwrap_or(0),
                len: varint(net_id).len() + len + removals,
                is_sent: false,
            })
        };
        truth.view.iter().filter_map(due).collect()
    }

    /// Checks the frame of a session that could take one, which is empty if it got none.
    /// `oldest_waiting` is the tick of the oldest event that it leaves waiting.
    ///
    /// Gives the least and the most that the hub may count as held back.
    pub(super) fn take(
        &mut self,
        frame: &Frame,
        truth: &Truth,
        oldest_waiting: Option<u64>,
        limits: Limits,
        tally: &mut Tally,
    ) -> [u64; 2] {
        check_secrecy(frame.bytes, &truth.view, tally);
        let mut dues = self.dues(truth);
        for (records, is_entry) in [(&frame.entered, true), (&frame.changed, false)] {
            for record in records {
                let place = dues.binary_search_by_key(&record.net_id, |due| due.net_id);
                let due = place.ok().map(|place| &mut dues[place]);
                let due = due.filter(|due| due.is_entry == is_entry && !due.is_sent);
                due.unwrap_or_else(|| panic!("{record:?} is not due")).is_sent = true;
                self.apply(record, truth, tally);
                tally.meet(if is_entry { "an entry" } else { "a change" });
            }
        }
        tally.most_held = tally.most_held.max(self.held.len());
        self.fairness.check(frame, &dues, self.exits_len(), limits, tally);
        dues.retain(|due| !due.is_sent);
        self.waits = dues.iter().map(|due| (due.net_id, due.waited + 1)).collect();

        let is_wanted = |net_id| truth.view.get(net_id).is_some_and(|wanted| !wanted.is_in_margin);
        let returning = self.leaving.keys().filter(|&net_id| is_wanted(net_id)).count();
        tally.meet_if(returning > 0, "a return while the exit waits");
        let is_kept =
            |(net_id, wanted): (_, &Wanted)| wanted.is_in_margin && self.held.contains_key(net_id);
        tally.meet_if(truth.view.iter().any(is_kept), "an entity kept by a margin");
        self.take_exits(frame, oldest_waiting, limits, tally);

        let lacks_entries = dues.iter().any(|due| due.is_entry);
        let completes = truth.has_interest && !self.is_complete && !lacks_entries && returning == 0;
        assert_eq!(frame.is_view_complete, completes, "`ViewComplete`");
        tally.meet_if(completes && self.was_ever_complete, "a second ViewComplete");
        self.is_complete = completes || self.is_complete && !lacks_entries;
        self.was_ever_complete |= completes;

        [dues.iter().filter(|due| due.is_needed).count() as u64, (dues.len() + returning) as u64]
    }

    /// A record must leave the client with just the states that are routed to it.
    fn apply(&mut self, record: &Record, truth: &Truth, tally: &mut Tally) {
        let (held, wanted) =
            (self.held.entry(record.net_id).or_default(), &truth.view[&record.net_id]);
        for part in &record.parts {
            tally.deliver(STATES[part.tag], part.len);
            let Some(bytes) = part.bytes else {
                assert!(held.remove(&part.tag).is_some(), "{record:?} removes what is not there");
                tally.meet("a removal");
                continue;
            };
            let state = wanted.states.iter().find(|state| state.tag == part.tag);
            let changed_at = state.unwrap_or_else(|| panic!("{record:?} is not routed")).changed_at;
            if let Some((_, since)) = held.insert(part.tag, (bytes.to_vec(), truth.tick)) {
                assert!(changed_at > since, "{record:?} repeats what has not changed");
                tally.meet_if(changed_at < truth.tick, "a change that catches up");
            }
        }
        assert!(is_same(held, wanted), "{record:?} leaves {held:?}");
    }

    fn take_exits(
        &mut self,
        frame: &Frame,
        oldest_waiting: Option<u64>,
        limits: Limits,
        tally: &mut Tally,
    ) {
        let is_behind = |leaving: &Leaving, oldest: Option<u64>| {
            oldest.is_some_and(|oldest| oldest <= leaving.since)
        };
        for &(net_id, is_despawned) in &frame.exited {
            let leaving = self.leaving.remove(&net_id);
            let leaving = leaving.unwrap_or_else(|| panic!("the exit of {net_id} is not due"));
            assert_eq!(is_despawned, leaving.is_despawned, "the cause of the exit of {net_id}");
            assert!(!is_behind(&leaving, oldest_waiting), "{net_id} exits before older events");
            self.held.remove(&net_id);
            tally.meet(if is_despawned { "a despawn" } else { "an exit from view" });
        }
        // No room is kept for an exit that the last frame's events would have held up.
        let blocked_from = std::mem::replace(&mut self.blocked_from, oldest_waiting);
        for (net_id, leaving) in &self.leaving {
            if is_behind(leaving, oldest_waiting) || is_behind(leaving, blocked_from) {
                tally.meet("an exit behind events");
            } else {
                assert!(frame.exited_len + 3 > limits.least_budget(), "{net_id} should exit");
                tally.meet("an exit held back");
            }
        }
    }

    /// Whether the client has just what it should, the margin aside.
    pub(super) fn has_converged(&self, view: &View) -> bool {
        self.held.keys().all(|net_id| view.contains_key(net_id))
            && view.iter().all(|(net_id, wanted)| {
                self.held.get(net_id).map_or(wanted.is_in_margin, |held| is_same(held, wanted))
            })
    }
}

fn is_same(held: &Held, wanted: &Wanted) -> bool {
    let has = held.iter().map(|(&tag, (bytes, _))| (tag, bytes));
    has.eq(wanted.states.iter().map(|state| (state.tag, &state.bytes)))
}

/// Searches the raw bytes, so that it does not matter where or how a value has leaked.
pub(super) fn check_secrecy(bytes: &[u8], view: &View, tally: &mut Tally) {
    let mut allowed = None;
    for at in (0..bytes.len()).filter(|&at| bytes[at] == MARK_PREFIX[0]) {
        if let Some(mark) = bytes.get(at..at + 8).filter(|mark| mark.starts_with(&MARK_PREFIX)) {
            let allowed: &BTreeSet<&[u8]> = allowed.get_or_insert_with(|| {
                let states = view.values().flat_map(|wanted| &wanted.states);
                states.filter_map(|state| state.bytes.get(..8)).collect()
            });
            assert!(allowed.contains(mark), "{mark:?} has leaked");
            tally.meet("a marked value");
        }
    }
}
