//! Checks one session's events: state must neither change them nor crowd them out.

use std::collections::VecDeque;
use std::rc::Rc;

use super::frame::{BLOCK_HEADER, Frame};
use super::rig::SNAPSHOT_BYTES;
use super::set::Set;
use super::tally::Tally;
use super::world::World;

pub(super) struct Event {
    tick: u64,
    name: &'static str,
    /// With its tag.
    bytes: Vec<u8>,
    is_reliable: bool,
    is_snapshot: bool,
}

impl Event {
    pub(super) fn new(event: &Set, tick: u64, world: &World) -> Self {
        Self {
            tick,
            name: event.name(),
            bytes: [vec![event.tag() as u8], event.bytes(|id| world.net_id(id))].concat(),
            is_reliable: matches!(event, Set::Tale(_)),
            is_snapshot: matches!(event, Set::Glance(_)),
        }
    }
}

#[derive(Default)]
pub(super) struct EventQueue {
    waiting: VecDeque<Rc<Event>>,
    /// This tick's.
    snapshots: Vec<Rc<Event>>,
    untold_losses: u64,
    pub routed: u64,
    pub delivered: u64,
    pub lost: u64,
}

impl EventQueue {
    pub(super) fn start_tick(&mut self, tick: u64, heard: &[Rc<Event>], log_ticks: u32) {
        let ordered: Vec<_>;
        (self.snapshots, ordered) = heard.iter().cloned().partition(|event| event.is_snapshot);
        self.routed += ordered.len() as u64;
        self.waiting.extend(ordered);
        let before = self.waiting.len();
        self.waiting.retain(|event| event.is_reliable || tick - event.tick < log_ticks.into());
        let lost = (before - self.waiting.len()) as u64;
        (self.lost, self.untold_losses) = (self.lost + lost, self.untold_losses + lost);
    }

    /// The tick of the oldest event that waits.
    pub(super) fn oldest(&self) -> Option<u64> {
        self.waiting.front().map(|event| event.tick)
    }

    /// `room` is what the frame could have held besides, at the least.
    pub(super) fn take(&mut self, frame: &Frame, room: usize, tally: &mut Tally) {
        assert_eq!(frame.lost, std::mem::take(&mut self.untold_losses));
        assert_eq!(frame.events.is_empty(), self.waiting.is_empty(), "events are crowded out");
        for &(tick, mut bytes) in &frame.events {
            while !bytes.is_empty() {
                let event = self.waiting.pop_front().expect("an event that is not due");
                let sent = bytes.split_off(..event.bytes.len());
                assert_eq!((tick, sent), (event.tick, Some(&event.bytes[..])), "{}", event.name);
                tally.deliver(event.name, event.bytes.len());
                self.delivered += 1;
            }
        }
        if let Some(next) = self.waiting.front() {
            assert!(BLOCK_HEADER + 2 + next.bytes.len() > room, "an event waits, but would fit");
            tally.meet("an event that waits for room");
        }

        let all: usize = self.snapshots.iter().map(|snapshot| snapshot.bytes.len()).sum();
        assert!(frame.snapshots.len() == all || all > SNAPSHOT_BYTES, "a snapshot is missing");
        let mut bytes = frame.snapshots;
        for snapshot in std::mem::take(&mut self.snapshots) {
            if let Some(rest) = bytes.strip_prefix(&snapshot.bytes[..]) {
                tally.deliver(snapshot.name, snapshot.bytes.len());
                bytes = rest;
            }
        }
        assert!(bytes.is_empty(), "a snapshot that is not due");
    }
}
