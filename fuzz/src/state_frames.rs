//! The blocks of state, through `ClientCore` and `Replica`.
//!
//! The first byte picks the client, and the second its `max_entities`. Each piece is then a block's
//! kind and contents. The lengths and frames around them are made here, so that few inputs end
//! before the state is read; `server_frames` tries those.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::sync::LazyLock;
use std::time::Duration;

use subs_runtime::prelude::*;
use subs_runtime::schema::{Catalog, Delivery};
use subs_runtime::{ClientBuilder, CloseCause, Closed, Replica};

use crate::samples::SAMPLES;
use crate::server_frames::{block, welcome};
use crate::states::{Older, Server, Stateless};
use crate::{piece, pieces};

/// A client that decodes every state.
const SAME_SCHEMA: u8 = 0;
/// One that must step over some states, and some fields.
const OLDER: u8 = 1;
/// One to which the blocks are unknown.
const STATELESS: u8 = 2;
/// An older one, whose server's catalog is the first piece.
const GIVEN_CATALOG: u8 = 3;

const EVENTS: u8 = 4;
const ENTERED: u8 = 6;
const CHANGED: u8 = 7;
const EXITED: u8 = 8;
const VIEW_COMPLETE: u8 = 9;
/// Set in a block's kind, it makes the block the last of its frame.
const LAST: u8 = 0x80;

static CATALOG: LazyLock<String> = LazyLock::new(|| Catalog::of::<Server, NoCommands>().to_json());

/// How far an input got.
struct Outcome {
    incomings: BTreeSet<&'static str>,
    closed: Closed,
}

pub fn run(input: &[u8]) {
    if let Some(Outcome { incomings, closed }) = try_input(input) {
        assert_ne!(closed.cause, CloseCause::Server, "no `KICK` came, after {incomings:?}");
    }
}

fn try_input(input: &[u8]) -> Option<Outcome> {
    let (&[mode, max_entities], input) = input.split_first_chunk()?;
    let (max_entities, mut blocks) = (usize::from(max_entities).max(1), pieces(input));
    Some(match mode % 4 {
        SAME_SCHEMA => feed::<Server>(CATALOG.as_bytes(), max_entities, blocks),
        OLDER => feed::<Older>(CATALOG.as_bytes(), max_entities, blocks),
        STATELESS => {
            let outcome = feed::<Stateless>(CATALOG.as_bytes(), max_entities, blocks);
            assert!(outcome.incomings.is_empty(), "{:?}", outcome.incomings);
            outcome
        }
        _ => feed::<Older>(blocks.next()?, max_entities, blocks),
    })
}

fn frames<'a>(blocks: impl Iterator<Item = &'a [u8]>) -> Vec<Vec<u8>> {
    let (mut frames, mut is_open) = (Vec::<Vec<u8>>::new(), false);
    for (&kind, contents) in blocks.filter_map(<[u8]>::split_first) {
        if !is_open {
            frames.push([&[3][..], &(frames.len() as u32).to_le_bytes()].concat());
        }
        frames.last_mut().expect("one is open").extend(block(kind & !LAST, contents));
        is_open = kind & LAST == 0;
    }
    frames
}

fn feed<'a, Events: EventSet + Clone + Debug + PartialEq>(
    catalog: &[u8],
    max_entities: usize,
    blocks: impl Iterator<Item = &'a [u8]>,
) -> Outcome {
    let mut core = ClientBuilder::<Events>::default().max_entities(max_entities).into_core();
    core.receive(&welcome(catalog), Duration::ZERO);
    frames(blocks).iter().for_each(|frame| core.receive(frame, Duration::ZERO));
    core.link_ended("the input is over");

    let (mut model, mut replica) = (Model::default(), Replica::new());
    let mut incomings = BTreeSet::new();
    let closed = loop {
        let incoming = match core.next_incoming() {
            Ok(incoming) => incoming.expect("a closed client does not wait"),
            Err(closed) => break closed,
        };
        incomings.extend(model.apply(&incoming));
        replica.apply(&incoming);
        assert!(model.held.len() <= max_entities, "{} entities are held", model.held.len());
        assert_eq!(core.stats().entities, model.held.len());
    };
    if closed.code == CloseCode::TOO_MANY_ENTITIES {
        assert_eq!(model.held.len(), max_entities);
    }
    assert_eq!(replica, model.replica());
    Outcome { incomings, closed }
}

/// What the client holds, by the grammar alone.
struct Model<Events> {
    /// Each entity's entry, and its states by their places in the set.
    held: BTreeMap<EntityId, (Incoming<Events>, BTreeMap<usize, Events>)>,
}

impl<Events> Default for Model<Events> {
    fn default() -> Self {
        Self { held: BTreeMap::new() }
    }
}

fn place_of<Events: EventSet>(name: &str) -> usize {
    let place =
        Events::DESCRIPTORS.iter().position(|of| of.name == name && of.delivery == Delivery::State);
    place.expect("it is a state of the set")
}

impl<Events: EventSet + Clone> Model<Events> {
    /// Gives the kind of `incoming`, if it concerns state.
    fn apply(&mut self, incoming: &Incoming<Events>) -> Option<&'static str> {
        let place = |state: &Events| place_of::<Events>(state.descriptor().name);
        Some(match incoming {
            Incoming::Entered { entity, states, .. } => {
                assert!((1..1 << 53).contains(&entity.get()), "{entity:?} enters");
                assert!(states.is_sorted_by(|one, next| place(one) < place(next)));
                let states = states.iter().map(|state| (place(state), state.clone())).collect();
                let earlier = self.held.insert(*entity, (incoming.clone(), states));
                assert!(earlier.is_none(), "{entity:?} enters twice");
                "entry"
            }
            Incoming::Changed { entity, state, .. } => {
                let (_, states) = self.held.get_mut(entity).expect("what changes is held");
                states.insert(place(state), state.clone());
                "change"
            }
            Incoming::Removed { entity, state, .. } => {
                let (_, states) = self.held.get_mut(entity).expect("what loses a state is held");
                states.remove(&place_of::<Events>(state.name));
                "removal"
            }
            Incoming::Exited { entity, .. } => {
                self.held.remove(entity).expect("what exits is held");
                "exit"
            }
            Incoming::ViewComplete { .. } => "view complete",
            Incoming::Event { event, .. } => {
                assert_ne!(
                    event.descriptor().delivery,
                    Delivery::State,
                    "a state came as an event"
                );
                return None;
            }
            _ => return None,
        })
    }

    /// The replica of a newcomer to whom each entity enters as it is now.
    fn replica(self) -> Replica<Events> {
        let mut replica = Replica::new();
        for (mut entry, now) in self.held.into_values() {
            if let Incoming::Entered { states, .. } = &mut entry {
                *states = now.into_values().collect();
            }
            replica.apply(&entry);
        }
        replica
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let blocks =
        |blocks: &[&[u8]]| blocks.iter().flat_map(|block| piece(block)).collect::<Vec<_>>();
    // The tags are those of `Aim`, `Health`, `Mine` and `Name`.
    let lives = blocks(&[
        &[ENTERED, 7, 1, 5, 5, 80, 1, 9, 12, 2, b'a', b'b', 5, 8],
        &[VIEW_COMPLETE | LAST],
        &[ENTERED, 0x80, 1, 0, 0],
        &[CHANGED, 7, 5, 60, 0, 11, 14, 5, 4, 1, 0, 7, 0, 0x80, 1],
        &[EVENTS, 0, 0],
        &[EXITED | LAST, 10, 0x81, 2],
        &[ENTERED | LAST, 5, 4, 3, 0],
    ]);
    let mut seeds = Vec::new();
    for mode in [SAME_SCHEMA, OLDER, STATELESS] {
        seeds.extend([2, 3, 200].map(|max_entities| [&[mode, max_entities], &lives[..]].concat()));
    }
    seeds.push([vec![GIVEN_CATALOG, 3], piece(CATALOG.as_bytes()), lives].concat());
    let mut rng = fastrand::Rng::with_seed(0);
    for sample in SAMPLES {
        let record = [&[1, 0], &crate::encoding(sample, &mut rng)[..]].concat();
        let [entered, changed] = [ENTERED, CHANGED].map(|kind| [&[kind], &record[..]].concat());
        let catalog = crate::catalog::of_one_state(sample);
        let life = blocks(&[&catalog, &entered, &changed, &[EXITED, 3]]);
        seeds.push([vec![GIVEN_CATALOG, 3], life].concat());
    }
    seeds
}

#[test]
fn every_seed_is_read_to_its_end_or_to_its_limit() {
    for seed in seeds() {
        let Outcome { incomings, closed } = try_input(&seed).unwrap();
        let (has_states, is_tight) = (seed[0] != STATELESS, seed[1] == 2);
        if has_states && is_tight {
            assert_eq!(closed.code, CloseCode::TOO_MANY_ENTITIES);
        } else {
            assert_eq!(closed.reason, "the input is over");
            assert_eq!(incomings.contains("exit"), has_states);
        }
    }
}

#[test]
fn damaged_seeds_reach_every_block_and_every_refusal() {
    let (mut rng, seeds) = (fastrand::Rng::with_seed(0), seeds());
    let (mut incomings, mut reasons) = (BTreeSet::new(), BTreeSet::new());
    for seed in seeds.iter().filter(|seed| seed[0] != GIVEN_CATALOG).cycle().take(5000) {
        let mut input = seed.clone();
        for _ in 0..rng.u8(1..4) {
            input[rng.usize(..seed.len())] = if rng.bool() { rng.u8(..16) } else { rng.u8(..) };
        }
        if let Some(outcome) = try_input(&input) {
            incomings.extend(outcome.incomings);
            reasons.insert(outcome.closed.reason);
        }
    }
    assert_eq!(incomings, ["change", "entry", "exit", "removal", "view complete"].into());
    for refusal in [
        "is no net id",
        "enters, but is held already",
        "enters with a removal",
        "changes, but is not held",
        "exits, but is not held",
        "twice",
        "`max_entities`",
    ] {
        assert!(reasons.iter().any(|reason| reason.contains(refusal)), "{refusal}: {reasons:?}");
    }
}
