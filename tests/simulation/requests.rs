//! One connection's requests: each is answered once and in its place, or is cut off with its session.

use std::collections::BTreeMap;

use subs_runtime::{PendingReply, RequestError};

use crate::events::Ask;
use crate::trace::{Seen, Trace};

#[derive(Default)]
pub(crate) struct Requests {
    /// By the serial number of the command.
    pub open: BTreeMap<u32, PendingReply<Ask>>,
    /// For each that the game has ended, the serial number of that event, and whether it replied.
    pub answers: BTreeMap<u32, (u32, bool)>,
    /// The serial numbers of the events whose answers have come.
    pub answered: Vec<u32>,
}

impl Requests {
    /// Takes those that have ended, and says how many of them the server ended. Only a garbled or a
    /// kicked session has `answers_of_the_hub`, which the game knows nothing of.
    pub(crate) fn poll(&mut self, id: usize, answers_of_the_hub: bool, trace: &Trace) -> u64 {
        let mut count = 0;
        self.open.retain(|ask, pending| {
            let Some(outcome) = pending.try_take() else { return true };
            match (outcome, self.answers.get(ask)) {
                (Err(RequestError::CutOff(_)), _) => {
                    trace.count(Seen::RequestCutOff, true);
                    return false;
                }
                (Ok(reply), Some(&(serial, true))) if reply == serial => {
                    trace.count(Seen::Reply, true);
                    self.answered.push(serial);
                }
                (Err(RequestError::Unanswered), Some(&(serial, false))) => {
                    trace.count(Seen::Unanswered, true);
                    self.answered.push(serial);
                }
                (Err(RequestError::Unanswered), None) if answers_of_the_hub => {}
                (outcome, answer) => panic!("#{id}: request {ask} got {outcome:?}, not {answer:?}"),
            }
            count += 1;
            false
        });
        count
    }
}
