//! All that a server sends, through `ClientCore`. The first byte picks what comes before the
//! messages, and who reads them.

use std::sync::LazyLock;
use std::time::Duration;

use subs_runtime::ClientBuilder;
use subs_runtime::prelude::*;
use subs_runtime::schema::Catalog;

use crate::samples::{SAMPLES, Samples};
use crate::{piece, pieces};

/// Nothing: the first message had better be a `WELCOME`.
const BARE: u8 = 0;
/// A valid `WELCOME`, to a client that decodes every event.
const SAME_SCHEMA: u8 = 1;
/// A valid `WELCOME`, to a client that must skip most events by their layout.
const OTHER_SCHEMA: u8 = 2;
/// A `WELCOME` whose catalog is the first piece of the input.
const GIVEN_CATALOG: u8 = 3;

/// The samples' event without its later fields.
#[derive(NetEvent)]
#[broadcast]
pub struct Packed {
    pub first: bool,
    pub byte: u8,
}

/// The samples' event with a field appended.
#[derive(NetEvent)]
#[broadcast]
pub struct Flag {
    pub value: bool,
    #[field(default)]
    pub appended: u16,
}

#[derive(EventSet)]
pub enum Few {
    Packed(Packed),
    Flag(Flag),
}

static WELCOME: LazyLock<Vec<u8>> =
    LazyLock::new(|| welcome(Catalog::of::<Samples, NoCommands>().to_json().as_bytes()));

pub(crate) fn block(kind: u8, contents: &[u8]) -> Vec<u8> {
    [&[kind], &contents.len().to_le_bytes()[..3], contents].concat()
}

pub(crate) fn welcome(catalog: &[u8]) -> Vec<u8> {
    let (session, tick, rate, limit) = (7u64, u64::from(u32::MAX), 30u16, 2048u32.to_le_bytes());
    let catalog = block(1, catalog);
    [
        &[2, 1, 0][..],
        &session.to_le_bytes(),
        &tick.to_le_bytes(),
        &rate.to_le_bytes(),
        &limit,
        &limit,
        &catalog,
    ]
    .concat()
}

pub fn run(input: &[u8]) {
    let Some((&mode, input)) = input.split_first() else {
        return;
    };
    let mut messages = pieces(input);
    match mode % 4 {
        BARE => feed::<Few>(None, messages),
        SAME_SCHEMA => feed::<Samples>(Some(&WELCOME), messages),
        OTHER_SCHEMA => feed::<Few>(Some(&WELCOME), messages),
        _ => feed::<Few>(messages.next().map(welcome).as_deref(), messages),
    }
}

fn feed<'a, Events: EventSet>(welcome: Option<&[u8]>, messages: impl Iterator<Item = &'a [u8]>) {
    let mut core = ClientBuilder::<Events>::default().max_inbox_bytes(256).into_core();
    assert_eq!(core.next_message().map(|hello| hello[0]), Some(1));
    if let Some(welcome) = welcome {
        core.receive(welcome, Duration::ZERO);
    }
    let mut said_bye = false;
    for (message, index) in messages.zip(0..) {
        core.receive(message, Duration::from_millis(index));
        // The game looks only now and then, so that the inbox fills.
        while index % 4 == 3 && matches!(core.next_incoming(), Ok(Some(_))) {}
        while let Some(answer) = core.next_message() {
            assert!(!said_bye && answer.len() <= 126, "{answer:?}");
            said_bye = answer[0] == 10;
        }
    }
    core.link_ended("the input is over");
    while let Ok(incoming) = core.next_incoming() {
        assert!(incoming.is_some(), "a closed client does not wait");
    }
    assert_eq!(core.stats().inbox_bytes, 0);
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut by_tag: Vec<_> = SAMPLES.iter().collect();
    by_tag.sort_by_key(|sample| sample.descriptor.name);
    let mut seeds = Vec::new();
    for (sample, tag) in by_tag.into_iter().zip(0..) {
        let fields = crate::encoding(sample, &mut rng);
        let catalog = crate::catalog::of_one(sample);
        seeds.extend([
            [vec![BARE], piece(&welcome(&catalog)), conversation(0, &fields)].concat(),
            [vec![SAME_SCHEMA], conversation(tag, &fields)].concat(),
            [vec![OTHER_SCHEMA], conversation(tag, &fields)].concat(),
            [vec![GIVEN_CATALOG], piece(&catalog), conversation(0, &fields)].concat(),
        ]);
    }
    seeds
}

/// Every kind of message and block, around one event.
fn conversation(tag: u8, fields: &[u8]) -> Vec<u8> {
    let event = [&[tag], fields].concat();
    let events = block(4, &[&[1], &event[..]].concat());
    [
        [vec![3, 2, 0, 0, 0], block(2, &[3]), block(3, b"hp"), events].concat(),
        [vec![4, 3, 0, 0, 0], block(5, &event)].concat(),
        vec![7, 1, 0, 0, 0],
        vec![8, 1, 0, 0, 0],
        b"\x09\xae\x0fbye".to_vec(),
    ]
    .map(|message| piece(&message))
    .concat()
}
