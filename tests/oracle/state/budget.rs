//! Checks how a frame has spent its budget for state.

use super::frame::{BLOCK_HEADER, Frame};
use super::script::Limits;
use super::tally::Tally;

/// More than a frame keeps for its headers, its snapshots and its largest event.
const RESERVED: usize = 160;
/// More than any record of the set takes.
const LARGEST_RECORD: usize = 80;
const FRAMES_PER_TURN: u32 = 4;

impl Limits {
    /// The budget in effect is no less than this.
    pub(super) fn least_budget(&self) -> usize {
        self.state_bytes.min((self.frame_bytes - RESERVED) / 2)
    }

    pub(super) fn most_budget(&self) -> usize {
        self.state_bytes.min(self.frame_bytes / 2)
    }
}

/// An entry or a change that a session is due.
#[derive(Debug)]
pub(super) struct Due {
    pub net_id: u64,
    pub is_entry: bool,
    pub is_own: bool,
    /// If not, the client has these bytes, but they were different for a time that it missed.
    pub is_needed: bool,
    pub distance: Option<f32>,
    /// How many frames have gone without it.
    pub waited: u32,
    /// The most that its record takes.
    pub len: usize,
    pub is_sent: bool,
}

impl Due {
    fn goes_before(&self, other: &Self) -> bool {
        match (self.is_own, other.is_own, self.is_entry, other.is_entry) {
            (true, false, ..) => true,
            (false, false, true, true) => {
                self.distance.zip(other.distance).is_some_and(|(a, b)| a < b)
            }
            (false, false, false, false) => self.waited > other.waited,
            _ => false,
        }
    }
}

#[derive(Default)]
pub(super) struct Fairness {
    /// Frames since one had a record out of its order.
    frames_in_order: u32,
    /// Cut frames since one had the record that had waited longest.
    frames_without_oldest: u32,
}

impl Fairness {
    /// `exits_len` is the size of a block with all the exits that were pending.
    pub(super) fn check(
        &mut self,
        frame: &Frame,
        dues: &[Due],
        exits_len: usize,
        limits: Limits,
        tally: &mut Tally,
    ) {
        assert!(frame.state_len() <= limits.most_budget(), "over the budget");
        self.frames_in_order += 1;
        let (sent, unsent): (Vec<&Due>, Vec<&Due>) = dues.iter().partition(|due| due.is_sent);
        let held_back: Vec<&Due> = unsent.iter().copied().filter(|due| due.is_needed).collect();
        let Some(first) = held_back.first() else {
            self.frames_without_oldest = 0;
            return;
        };
        let used = frame.entered_len + frame.changed_len + exits_len;
        let largest = unsent.iter().map(|due| due.len).max().unwrap();
        assert!(
            used + BLOCK_HEADER + largest > limits.least_budget(),
            "room is left for {first:?}"
        );

        let longest_wait = dues.iter().map(|due| due.waited).max().unwrap();
        let is_early = |due: &&&Due| held_back.iter().any(|other| other.goes_before(due));
        match sent.iter().filter(is_early).collect::<Vec<_>>()[..] {
            [] => {}
            [early] if early.waited == longest_wait && self.frames_in_order >= FRAMES_PER_TURN => {
                self.frames_in_order = 0;
                tally.meet("a turn for the longest waiter");
            }
            ref early => panic!("{early:?} went before one of {held_back:?}"),
        }

        if sent.iter().any(|due| due.waited == longest_wait) {
            self.frames_without_oldest = 0;
        } else if exits_len == 0 {
            self.frames_without_oldest += 1;
            assert!(self.frames_without_oldest < FRAMES_PER_TURN, "{held_back:?} starve");
        }

        let [has_changes, has_entries] =
            [false, true].map(|is_entry| held_back.iter().any(|due| due.is_entry == is_entry));
        if !dues.iter().any(|due| due.is_own) {
            let is_ahead = |one: usize, other: usize| one > other + 2 * LARGEST_RECORD;
            assert!(!(has_changes && is_ahead(frame.entered_len, frame.changed_len)), "uneven");
            assert!(!(has_entries && is_ahead(frame.changed_len, frame.entered_len)), "uneven");
        }
        tally.meet_if(has_changes, "a change held back");
        tally.meet_if(has_entries, "an entry held back");
        tally.meet_if(held_back.iter().any(|due| due.is_own), "an own entity held back");
    }
}
