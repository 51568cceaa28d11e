//! What a run has counted.

use std::collections::{BTreeMap, BTreeSet};

/// The cases that a run of worlds must meet, or it proves less than it seems to.
const CASES: [&str; 21] = [
    "a change",
    "a change held back",
    "a change that catches up",
    "a despawn",
    "a despawn while skipped",
    "a frame for wire 1.0",
    "a marked value",
    "a quiet tick",
    "a removal",
    "a return while the exit waits",
    "a second ViewComplete",
    "a turn for the longest waiter",
    "an entity kept by a margin",
    "an entry",
    "an entry held back",
    "an event that waits for room",
    "an exit behind events",
    "an exit from view",
    "an exit held back",
    "an own entity held back",
    "raw state beside typed state",
];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Counts {
    pub emitted: u64,
    pub dropped: u64,
    pub delivered: u64,
    pub bytes: u64,
}

#[derive(Default)]
pub(super) struct Tally {
    /// For the present world, by the name of the event or state.
    pub counts: BTreeMap<&'static str, Counts>,
    met: BTreeSet<&'static str>,
    pub most_held: usize,
}

impl Tally {
    pub(super) fn emit(&mut self, name: &'static str, is_dropped: bool) {
        let counts = self.counts.entry(name).or_default();
        counts.emitted += 1;
        counts.dropped += u64::from(is_dropped);
    }

    pub(super) fn deliver(&mut self, name: &'static str, bytes: usize) {
        let counts = self.counts.entry(name).or_default();
        counts.delivered += 1;
        counts.bytes += bytes as u64;
    }

    pub(super) fn meet(&mut self, case: &'static str) {
        self.met.insert(case);
    }

    pub(super) fn meet_if(&mut self, is_met: bool, case: &'static str) {
        if is_met {
            self.meet(case);
        }
    }

    pub(super) fn assert_all_met(&self) {
        assert_eq!(self.met, BTreeSet::from(CASES));
    }
}
