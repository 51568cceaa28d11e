//! Reads a frame as `docs/wire-state.md` says, and compares the real client's reading with that.

use subs_runtime::prelude::*;
use subs_runtime::{ClientCore, ExitCause};

use super::set::{STATES, Set, Tag, state_len};
use crate::queue::TICK;

pub(super) const BLOCK_HEADER: usize = 4;
/// The kinds of block, in the order that a frame must have them.
const ORDER: [u8; 8] = [2, 3, 6, 7, 4, 5, 8, 9];
const EVENTS: u8 = 4;

#[derive(Debug)]
pub(super) struct Part<'a> {
    pub tag: Tag,
    /// `None` for a removal.
    pub bytes: Option<&'a [u8]>,
    /// With its head, and the net id if it is its record's first.
    pub len: usize,
}

#[derive(Debug)]
pub(super) struct Record<'a> {
    pub net_id: u64,
    pub parts: Vec<Part<'a>>,
}

#[derive(Debug, Default)]
pub(super) struct Frame<'a> {
    pub bytes: &'a [u8],
    pub lost: u64,
    pub raw: &'a [u8],
    pub entered: Vec<Record<'a>>,
    pub changed: Vec<Record<'a>>,
    /// Each block's tick and events.
    pub events: Vec<(u64, &'a [u8])>,
    pub snapshots: &'a [u8],
    /// With whether each was despawned.
    pub exited: Vec<(u64, bool)>,
    pub is_view_complete: bool,
    /// The sizes of the blocks, with their headers.
    pub entered_len: usize,
    pub changed_len: usize,
    pub exited_len: usize,
}

fn read_varint(bytes: &mut &[u8]) -> u64 {
    match *bytes.split_off_first().unwrap() {
        byte @ 0..0x80 => byte.into(),
        byte => u64::from(byte & 0x7f) | read_varint(bytes) << 7,
    }
}

fn read_records(mut bytes: &[u8]) -> Vec<Record<'_>> {
    let mut records = Vec::new();
    while !bytes.is_empty() {
        let mut left = bytes.len();
        let (net_id, mut parts, mut has_next) = (read_varint(&mut bytes), Vec::new(), true);
        while has_next {
            let head = read_varint(&mut bytes);
            let tag = head as usize >> 2;
            let fields = (head & 2 == 0).then(|| bytes.split_off(..state_len(tag, bytes)).unwrap());
            let len = std::mem::replace(&mut left, bytes.len()) - bytes.len();
            parts.push(Part { tag, bytes: fields, len });
            has_next = head & 1 == 1;
        }
        records.push(Record { net_id, parts });
    }
    records
}

impl<'a> Frame<'a> {
    pub(super) fn read(bytes: &'a [u8], tick: u64) -> Self {
        let (header, mut rest) = bytes.split_at(5);
        assert_eq!(header, [&[TICK][..], &(tick as u32).to_le_bytes()].concat());
        assert!(!rest.is_empty(), "a frame with nothing in it");
        let (mut frame, mut last) = (Self { bytes, ..Self::default() }, None);
        while let Some(&[kind, a, b, c]) = rest.split_off(..BLOCK_HEADER) {
            let mut body = rest.split_off(..u32::from_le_bytes([a, b, c, 0]) as usize).unwrap();
            let (place, len) = (ORDER.iter().position(|&of| of == kind), BLOCK_HEADER + body.len());
            assert!(
                place > last || place == last && kind == EVENTS,
                "block {kind} is out of order"
            );
            assert_eq!(body.is_empty(), kind == 9, "block {kind}");
            last = place;
            match kind {
                2 => frame.lost = read_varint(&mut body),
                3 => frame.raw = body,
                EVENTS => frame.events.push((tick - read_varint(&mut body), body)),
                5 => frame.snapshots = body,
                6 => (frame.entered, frame.entered_len) = (read_records(body), len),
                7 => (frame.changed, frame.changed_len) = (read_records(body), len),
                8 => {
                    frame.exited_len = len;
                    while !body.is_empty() {
                        let exit = read_varint(&mut body);
                        frame.exited.push((exit >> 1, exit & 1 == 1));
                    }
                }
                _ => frame.is_view_complete = true,
            }
        }
        assert!(rest.is_empty());
        frame
    }

    pub(super) fn state_len(&self) -> usize {
        self.entered_len + self.changed_len + self.exited_len
    }

    /// Checks that `client`, which was given this frame, tells the game the same in the same order.
    pub(super) fn check_client(
        &self,
        tick: u64,
        client: &mut ClientCore<Set, NoCommands>,
        mut keep: impl FnMut(&Incoming<Set>),
    ) {
        let mut incomings = std::iter::from_fn(|| client.next_incoming().unwrap())
            .inspect(|incoming| keep(incoming))
            .peekable();
        let is_same = |state: &Set, part: &Part| {
            (state.tag(), Some(&state.decoded_bytes()[..])) == (part.tag, part.bytes)
        };
        macro_rules! expect {
            ($what:expr, $($pattern:tt)*) => {
                let next = incomings.next();
                assert!(matches!(&next, Some($($pattern)*) if $what), "{next:?} in {self:?}");
            };
        }
        let is_of = |at: &u64, entity: &EntityId, net_id| (*at, entity.get()) == (tick, net_id);
        if self.lost > 0 {
            expect!(lost.count == self.lost, Incoming::Lost(lost));
        }
        if !self.raw.is_empty() {
            expect!(bytes[..] == *self.raw, Incoming::State { bytes, .. });
        }
        for Record { net_id, parts } in &self.entered {
            let has = |states: &[Set], part| states.iter().any(|state| is_same(state, part));
            expect!(
                is_of(at, entity, *net_id)
                    && states.len() == parts.len()
                    && parts.iter().all(|part| has(states, part)),
                Incoming::Entered { tick: at, entity, states, .. }
            );
        }
        for Record { net_id, parts } in &self.changed {
            for part in parts {
                if part.bytes.is_some() {
                    expect!(
                        is_of(at, entity, *net_id) && is_same(state, part),
                        Incoming::Changed { tick: at, entity, state, .. }
                    );
                } else {
                    expect!(
                        is_of(at, entity, *net_id) && state.name == STATES[part.tag],
                        Incoming::Removed { tick: at, entity, state, .. }
                    );
                }
            }
        }
        let mut events = Vec::new();
        while let Some(Incoming::Event { event, .. }) =
            incomings.next_if(|next| matches!(next, Incoming::Event { .. }))
        {
            events.push(event.tag() as u8);
            events.extend(event.decoded_bytes());
        }
        let blocks = self.events.iter().map(|&(_, bytes)| bytes).chain([self.snapshots]);
        assert_eq!(events, blocks.collect::<Vec<_>>().concat());
        for &(net_id, is_despawned) in &self.exited {
            expect!(
                is_of(at, entity, net_id) && (*cause == ExitCause::Despawned) == is_despawned,
                Incoming::Exited { tick: at, entity, cause, .. }
            );
        }
        if self.is_view_complete {
            expect!(*at == tick, Incoming::ViewComplete { tick: at, .. });
        }
        assert_eq!(incomings.next(), None);
    }
}
