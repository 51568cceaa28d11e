//! Checks all that one session gets, tick by tick.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::time::Duration;

use subs_runtime::prelude::*;
use subs_runtime::{ClientBuilder, ClientCore, Replica, Traffic};

use super::events::{Event, EventQueue};
use super::frame::{BLOCK_HEADER, Frame};
use super::holdings::{Holdings, Truth, check_secrecy};
use super::rig::raw_state;
use super::script::Limits;
use super::set::*;
use super::tally::Tally;
use super::world::View;
use crate::trial::Blame;

/// One tick of a session. It is checked once its frame has been read, which a stall delays.
pub(super) struct Moment {
    pub truth: Truth,
    pub ending: Rc<BTreeSet<u64>>,
    pub heard: Vec<Rc<Event>>,
    /// What the hub said after the tick: its totals, and whether the session holds some net ids.
    pub traffic: Traffic,
    pub holds: Vec<(u64, bool)>,
}

enum Client {
    New(ClientCore<Set, NoCommands>),
    Old(ClientCore<OldSet, NoCommands>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Open,
    /// This tick is its last.
    Kicked,
    Closed,
}

pub(super) struct Session {
    limits: Limits,
    pub is_stalled: bool,
    pub phase: Phase,
    pub moments: VecDeque<Moment>,
    client: Client,
    replica: Replica<Set>,
    holdings: Holdings,
    events: EventQueue,
    /// As of the last moment that was checked.
    pub traffic: Traffic,
}

impl Session {
    pub(super) fn new(limits: Limits, is_old: bool, welcome: &[u8]) -> Self {
        fn greeted<Events: EventSet>(welcome: &[u8]) -> ClientCore<Events, NoCommands> {
            let mut client = ClientBuilder::default().into_core();
            client.receive(welcome, Duration::ZERO);
            client
        }
        assert_eq!(welcome[1..3], [1, u8::from(!is_old)], "the version of the wire");
        Self {
            limits,
            is_stalled: false,
            phase: Phase::Open,
            moments: VecDeque::new(),
            client: if is_old {
                Client::Old(greeted(welcome))
            } else {
                Client::New(greeted(welcome))
            },
            replica: Replica::new(),
            holdings: Holdings::default(),
            events: EventQueue::default(),
            traffic: Traffic::default(),
        }
    }

    pub(super) fn is_old(&self) -> bool {
        matches!(self.client, Client::Old(_))
    }

    /// Checks the moments so far against the `frames` that they have brought.
    pub(super) fn check(&mut self, frames: &[Vec<u8>], tally: &mut Tally) {
        // A link that has not taken one frame is given no other.
        let (mut frames, mut is_ready) = (frames, true);
        while let Some(moment) = self.moments.pop_front() {
            let _blame = Blame(|| format!("tick {}", moment.truth.tick));
            let count = (moment.traffic.frames - self.traffic.frames) as usize;
            let own = frames.split_off(..count).expect("a frame was counted, but never came");
            assert!(count <= usize::from(is_ready) || self.phase == Phase::Kicked);
            self.check_moment(&moment, own, is_ready, tally);
            is_ready &= count == 0;
        }
        assert!(frames.is_empty(), "a frame that was not counted");
    }

    fn check_moment(
        &mut self,
        moment: &Moment,
        frames: &[Vec<u8>],
        is_ready: bool,
        tally: &mut Tally,
    ) {
        let Moment { truth, traffic, .. } = moment;
        self.events.start_tick(truth.tick, &moment.heard, self.limits.log_ticks);
        self.holdings.start_tick(truth, &moment.ending, is_ready, tally);
        let mut frames = frames.iter().map(|bytes| Frame::read(bytes, truth.tick));
        let (frame, mut expected) = (frames.next().unwrap_or_default(), self.traffic);
        let (skips, held_back) =
            (traffic.skips - expected.skips, traffic.held_back - expected.held_back);
        if is_ready {
            let [least, most] = self.take(&frame, truth, tally);
            assert!((least..=most).contains(&held_back), "{held_back} are counted as held back");
            assert_eq!(skips, 0);
        } else {
            let has_news = self.holdings.skip(truth) || self.events.oldest().is_some();
            assert!((u64::from(has_news)..=1).contains(&skips), "{skips} skips are counted");
            assert_eq!(held_back, 0);
        }
        expected.bytes += frame.bytes.len() as u64;
        for last in frames {
            assert_eq!((last.state_len(), last.is_view_complete), (0, false));
            self.events.take(&last, 0, tally);
            self.decode(&last, truth.tick, tally);
            expected.bytes += last.bytes.len() as u64;
        }

        expected.entries += frame.entered.len() as u64;
        expected.changes += frame.changed.len() as u64;
        expected.exits += frame.exited.len() as u64;
        let EventQueue { routed, delivered, lost, .. } = self.events;
        (expected.routed, expected.delivered, expected.lost) = (routed, delivered, lost);
        let counts = |t: &Traffic| {
            [t.entries, t.changes, t.exits, t.bytes, t.routed, t.delivered, t.lost, t.abandoned]
        };
        assert_eq!(counts(traffic), counts(&expected));
        self.traffic = *traffic;
        for &(net_id, holds) in &moment.holds {
            assert_eq!(holds, self.holdings.held.contains_key(&net_id), "`holds` of {net_id}");
        }
    }

    /// Gives the least and the most that may be counted as held back.
    fn take(&mut self, frame: &Frame, truth: &Truth, tally: &mut Tally) -> [u64; 2] {
        let limits = self.limits;
        assert_eq!(frame.raw, raw_state(limits, truth.tick));
        tally.meet_if(frame.bytes.is_empty() && !self.holdings.held.is_empty(), "a quiet tick");
        tally.meet_if(
            !frame.raw.is_empty() && frame.state_len() > 0,
            "raw state beside typed state",
        );
        let spare =
            limits.frame_bytes.checked_sub(frame.bytes.len()).expect("the frame is too long");
        // Room may have been kept for exits and a `VIEW_COMPLETE` that then had to wait.
        let kept = self.holdings.exits_len().min(limits.most_budget()) - frame.exited_len;
        self.events.take(frame, spare.saturating_sub(kept + BLOCK_HEADER), tally);
        let held_back = self.holdings.take(frame, truth, self.events.oldest(), limits, tally);
        if !frame.bytes.is_empty() {
            self.decode(frame, truth.tick, tally);
        }
        held_back
    }

    fn decode(&mut self, frame: &Frame, tick: u64, tally: &mut Tally) {
        match &mut self.client {
            Client::New(client) => {
                client.receive(frame.bytes, Duration::ZERO);
                frame.check_client(tick, client, |incoming| self.replica.apply(incoming));
                assert_eq!(client.stats().entities, self.holdings.held.len());
            }
            Client::Old(client) => {
                assert_eq!((frame.state_len(), frame.is_view_complete), (0, false));
                check_secrecy(frame.bytes, &View::new(), tally);
                client.receive(frame.bytes, Duration::ZERO);
                while client.next_incoming().unwrap().is_some() {}
                tally.meet("a frame for wire 1.0");
            }
        }
    }

    /// Checks that the client has what it should, and that the real `Replica` has the same.
    pub(super) fn check_converged(&self, view: &View) {
        assert!(self.holdings.has_converged(view), "{:?}", self.holdings.held);
        assert!(self.replica.entities().map(EntityId::get).eq(self.holdings.held.keys().copied()));
        macro_rules! check {
            ($($name:ident)*) => {$(
                let tag = STATES.iter().position(|&name| name == stringify!($name)).unwrap();
                let real = self.replica.iter::<$name>().map(|(entity, state)| {
                    (entity.get(), Set::$name(state.clone()).decoded_bytes())
                });
                let model = (self.holdings.held.iter())
                    .filter_map(|(&net_id, held)| Some((net_id, held.get(&tag)?.0.clone())));
                assert!(real.eq(model), "the replica's `{}`", stringify!($name));
            )*};
        }
        check!(Aim Body Flag Mine Name Plan Pose Purse);
    }
}
