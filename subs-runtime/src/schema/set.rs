//! Sets of events: what a hub and its clients have registered.

use std::any::Any;

use super::{Descriptor, Route};
use crate::codec::{DecodeCause, DecodeError, Reader};

/// An enum of all the events and states, or all the commands, of a game.
///
/// Derive it; its other items are private to subs.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a set of events",
    label = "not a set",
    note = "a set is an enum with `#[derive(EventSet)]` and one event in each variant"
)]
pub trait EventSet: Sized + 'static {
    /// The descriptor of each variant's event, in the order of the variants.
    const DESCRIPTORS: &'static [Descriptor];

    /// The descriptor of the event in this variant.
    fn descriptor(&self) -> &'static Descriptor {
        &Self::DESCRIPTORS[self.variant().0]
    }

    /// The position of this variant, and what it holds.
    #[doc(hidden)]
    fn variant(&self) -> (usize, &dyn Any);

    #[doc(hidden)]
    fn read_variant(
        index: usize,
        reader: &mut Reader<'_>,
        sent: usize,
    ) -> Result<Self, DecodeCause>;
}

/// A set that has the event or state `E`.
///
/// With this bound, gameplay code can emit without naming the final set.
#[diagnostic::on_unimplemented(
    message = "`{E}` is not in the set `{Self}`",
    label = "not registered",
    note = "add a variant for it to the enum; if `{Self}` is a type parameter, add the bound `{Self}: Contains<{E}>`"
)]
pub trait Contains<E>: EventSet {
    /// The position of `E` in [`EventSet::DESCRIPTORS`].
    #[doc(hidden)]
    const INDEX: usize;
}

/// In every set twice. From a sole impl rustc would infer the event, and call any other a type
/// mismatch; from none it would not say which event is missing.
#[derive(Debug)]
pub enum Decoy<const WHICH: bool> {}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<S: EventSet> Contains<Decoy<false>> for S {
    const INDEX: usize = usize::MAX;
}

#[doc(hidden)]
#[diagnostic::do_not_recommend]
impl<S: EventSet> Contains<Decoy<true>> for S {
    const INDEX: usize = usize::MAX;
}

/// The commands of a game whose clients send none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoCommands {}

#[diagnostic::do_not_recommend]
impl EventSet for NoCommands {
    const DESCRIPTORS: &'static [Descriptor] = &[];

    fn variant(&self) -> (usize, &dyn Any) {
        match *self {}
    }

    fn read_variant(_: usize, _: &mut Reader<'_>, _: usize) -> Result<Self, DecodeCause> {
        Err(DecodeCause::UnknownVariant)
    }
}

/// Decodes the first `sent_fields` fields of variant `index`, and leaves the reader after them.
#[inline]
pub(crate) fn decode<S: EventSet>(
    index: usize,
    reader: &mut Reader<'_>,
    sent_fields: usize,
) -> Result<S, DecodeError> {
    S::read_variant(index, reader, sent_fields).map_err(|cause| {
        let event = S::DESCRIPTORS.get(index).map_or("", |descriptor| descriptor.name);
        DecodeError::new(event, reader.field, cause)
    })
}

/// A place in the hash table of a set's wire names: a name, and the variant that has it.
type Claim = Option<(&'static str, &'static str)>;

/// What the compiler has seen so far of a set's variants.
#[derive(Debug)]
pub struct Members<const PLACES: usize> {
    names: [Claim; PLACES],
    /// The last variant that holds a state, and the last that holds a command.
    state: Option<&'static str>,
    command: Option<&'static str>,
}

impl<const PLACES: usize> Members<PLACES> {
    /// Before the first variant.
    pub const NONE: Self = Self { names: [None; PLACES], state: None, command: None };
}

/// Checks one variant against those before it. A panic here is a compiler error.
#[track_caller]
pub const fn add_member<const PLACES: usize>(
    members: &mut Members<PLACES>,
    variant: &'static str,
    event: Descriptor,
) {
    claim_name(&mut members.names, variant, event);
    if event.is_request() && !event.is_answerable {
        refuse(&[
            "the command in `",
            variant,
            "` has a `reply`, so its variant needs the way to give one: wrap its type in `subs_runtime::Request<…>`",
        ]);
    }
    if event.is_state() {
        members.state = Some(variant);
    } else if matches!(event.route, Route::Server { .. }) {
        members.command = Some(variant);
    }
    if let (Some(state), Some(command)) = (members.state, members.command) {
        refuse(&[
            "the state in `",
            state,
            "` and the command in `",
            command,
            "` cannot share a set: states go with the events, and commands have a set of their own",
        ]);
    }
}

#[track_caller]
const fn claim_name(table: &mut [Claim], variant: &'static str, event: Descriptor) {
    let mut place = hash(event.name.as_bytes()) % table.len();
    while let Some((name, holder)) = table[place] {
        if equal(name.as_bytes(), event.name.as_bytes()) {
            refuse(&[
                "the events in `",
                holder,
                "` and `",
                variant,
                "` both have the wire name `",
                name,
                "`: give one of them another with `#[net(name = \"…\")]`",
            ]);
        }
        place = (place + 1) % table.len();
    }
    table[place] = Some((event.name, variant));
}

const fn hash(mut bytes: &[u8]) -> usize {
    const PRIME: u64 = 1_000_000_007;
    let mut hash = 0;
    while let [byte, rest @ ..] = bytes {
        hash = (hash + *byte as u64) * 48_271 % PRIME;
        bytes = rest;
    }
    hash as usize
}

const fn equal(mut a: &[u8], mut b: &[u8]) -> bool {
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}

/// Panics with the parts joined, which `panic!` cannot do in a constant.
#[track_caller]
const fn refuse(mut parts: &[&str]) -> ! {
    let mut message = [0; 1024];
    let mut len = 0;
    while let [part, rest @ ..] = parts
        && part.len() <= message.len() - len
    {
        message.split_at_mut(len).1.split_at_mut(part.len()).0.copy_from_slice(part.as_bytes());
        len += part.len();
        parts = rest;
    }
    match str::from_utf8(message.split_at(len).0) {
        Ok(message) => panic!("{}", message),
        Err(_) => unreachable!(),
    }
}
