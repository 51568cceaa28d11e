//! Every shape of type and every option compiles without a warning, and round-trips.

#![deny(warnings)]

use std::fmt::Debug;
use std::net::Ipv4Addr;
use std::num::NonZeroU8;

use subs_runtime::codec::{Codec, DecodeCause, EncodeCause, Layout, Quant};
use subs_runtime::prelude::*;
use subs_runtime::schema::{Delivery, Route};
use subs_runtime::testing::TestHub;
use subs_runtime::{append_bytes, from_bytes, to_bytes};

#[track_caller]
pub(crate) fn round_trip<E: NetEvent + PartialEq + Debug>(event: &E) -> Vec<u8> {
    let bytes = to_bytes(event).unwrap();
    assert!(bytes.len() <= E::DESCRIPTOR.max_size);
    assert_eq!(&from_bytes::<E>(&bytes).unwrap(), event);
    bytes
}

fn field_names<E: NetEvent>() -> Vec<&'static str> {
    E::DESCRIPTOR.fields.iter().map(|field| field.name).collect()
}

#[derive(Debug, PartialEq, NetEvent)]
#[broadcast]
#[net(reliable, name = "Dawn")]
struct Unit;

#[derive(Debug, PartialEq, NetEvent)]
#[route_near(0, radius = 1)]
#[net(unreliable)]
struct Tuple([f32; 2], #[ignore] f32, #[field(codec = Bits(3))] u8);

#[derive(Debug, PartialEq, NetEvent)]
#[route_to_server(per_second = Self::RATE)]
struct Named {
    #[field(codec = Bits(12), name = "renamed")]
    low: u16,
    flag: bool,
    #[field(max = Self::LONGEST, saturate)]
    text: String,
    #[field(codec = Range(-2, 5), default)]
    late: i8,
}

impl Named {
    const RATE: u32 = 30;
    const LONGEST: usize = 4;
}

#[derive(Debug, PartialEq, EventSet)]
enum Events {
    Unit(Unit),
    Tuple(Tuple),
}

#[test]
fn descriptors_say_what_the_attributes_do() {
    let unit = Unit::DESCRIPTOR;
    assert_eq!(
        (unit.name, unit.route, unit.delivery),
        ("Dawn", Route::Broadcast, Delivery::Reliable)
    );
    assert_eq!((Tuple::DESCRIPTOR.delivery, Tuple::DESCRIPTOR.max_size), (Delivery::Unreliable, 9));
    assert_eq!(field_names::<Tuple>(), ["0", "2"]);
    assert_eq!(field_names::<Named>(), ["renamed", "flag", "text", "late"]);
    assert!(matches!(Named::DESCRIPTOR.route, Route::Server { per_second: Some(30), .. }));
    assert!(Named::DESCRIPTOR.fields[3].default && !Named::DESCRIPTOR.fields[2].default);
}

#[test]
fn a_set_lists_its_events_in_order() {
    assert_eq!(Events::DESCRIPTORS, [Unit::DESCRIPTOR, Tuple::DESCRIPTOR]);
    assert_eq!(<Events as Contains<Tuple>>::INDEX, 1);
    assert_eq!(Events::Unit(Unit).descriptor().name, "Dawn");
}

#[test]
fn small_fields_share_a_byte_across_text() {
    let event = Named { low: 0xABC, flag: true, text: "hi".into(), late: 5 };
    assert_eq!(round_trip(&event), [0xBC, 0b1111_1010, 2, b'h', b'i']);
    assert!(round_trip(&Unit).is_empty());
}

#[test]
fn an_ignored_field_decodes_as_its_default() {
    let bytes = to_bytes(&Tuple([1.0, 2.0], 9.0, 7)).unwrap();
    assert_eq!(from_bytes(&bytes), Ok(Tuple([1.0, 2.0], 0.0, 7)));
}

#[test]
fn saturate_cuts_text_between_characters() {
    let bytes = to_bytes(&Named { low: 0, flag: false, text: "abcé".into(), late: 0 }).unwrap();
    assert_eq!(from_bytes::<Named>(&bytes).unwrap().text, "abc");
}

#[test]
fn a_failed_append_names_the_first_bad_field_and_leaves_the_buffer() {
    let mut out = vec![1, 2];
    let event = Named { low: 4096, flag: true, text: String::new(), late: 6 };
    let error = append_bytes(&event, &mut out).unwrap_err();
    assert_eq!(
        (error.event(), error.field(), error.cause()),
        ("Named", "renamed", EncodeCause::OutOfRange)
    );
    assert_eq!(out, [1, 2]);
}

#[derive(Debug, PartialEq, NetValue)]
enum Reward<T = u8, const N: usize = 2> {
    Nothing,
    #[net(name = "Coins")]
    Gold(#[field(codec = VarUInt)] u64),
    Items {
        #[field(max = N)]
        items: Vec<T>,
        #[field(ignore)]
        cached: u32,
    },
}

#[derive(Debug, PartialEq, NetValue)]
struct Pair<A, B>(A, Option<B>);

#[derive(Debug, PartialEq, NetEvent)]
#[route_to_session]
struct Loot<T> {
    rewards: [Reward<Pair<T, EntityId>>; 3],
    #[field(max = 3)]
    tagged: (bool, Box<(Vec<String>,)>),
}

#[test]
fn generic_values_nest_and_errors_name_the_field_of_the_event() {
    let items = |count| Reward::Items {
        items: (0..count).map(|id| Pair(-1_i16, Some(EntityId::new(id)))).collect(),
        cached: 0,
    };
    let loot = |count| Loot {
        rewards: [Reward::Nothing, Reward::Gold(300), items(count)],
        tagged: (true, Box::new((vec!["a".to_owned()],))),
    };
    round_trip(&loot(2));
    let error = to_bytes(&loot(3)).unwrap_err();
    assert_eq!((error.field(), error.cause()), ("rewards", EncodeCause::TooLong));
    let error = from_bytes::<Loot<i16>>(&[3]).unwrap_err();
    assert_eq!((error.field(), error.cause()), ("rewards", DecodeCause::UnknownVariant));
}

const EDGE: f32 = 64.0;
const MOST: u16 = 1000;
const POSITION: Codec = Quant(-8.0, 8.0, 10);

#[derive(Debug, PartialEq, NetEvent)]
#[route_near(named, radius = EDGE / 2.0)]
struct Constants {
    #[field(codec = POSITION)]
    named: [f32; 3],
    #[field(codec = Quant(-EDGE, EDGE, 4 + 4))]
    typed: Option<f32>,
    #[field(codec = Quant(0, 100, 8))]
    whole: f64,
    #[field(codec = Range(1, MOST - 1))]
    health: u16,
    #[field(codec = Range(0, 1 << 40))]
    wide: u64,
    #[field(codec = Quat(10), max = 2)]
    turns: Vec<[f32; 4]>,
}

#[test]
fn codec_arguments_are_constants_of_any_suitable_type() {
    let turns = vec![[0.0, 0.0, 0.0, 1.0]];
    round_trip(&Constants {
        named: [-8.0, 0.0, 8.0],
        typed: Some(EDGE),
        whole: 100.0,
        health: 999,
        wide: 1 << 40,
        turns,
    });
    let fields = Constants::DESCRIPTOR.fields;
    assert!(matches!(fields[0].layout, Layout::Array { item: Layout::Quant { bits: 10, .. }, .. }));
    assert!(matches!(fields[3].layout, Layout::Range { min: 1, max: 999, .. }));
    assert!(matches!(
        fields[5].layout,
        Layout::List { max: 2, item: Layout::Quat { bits: 10, .. }, .. }
    ));
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Handle(u64);

impl From<Handle> for EntityId {
    fn from(handle: Handle) -> Self {
        Self::new(handle.0)
    }
}

impl From<EntityId> for Handle {
    fn from(id: EntityId) -> Self {
        Self(id.get())
    }
}

struct Doubled;

impl HandleMapper<u64> for Doubled {
    fn to_id(handle: &u64) -> EntityId {
        EntityId::new(handle * 2)
    }

    fn from_id(id: EntityId) -> u64 {
        id.get() / 2
    }
}

#[derive(Debug, PartialEq, NetEvent)]
#[route_to_known(own, foreign, except = actor)]
struct Carried {
    #[field(entity)]
    own: Handle,
    #[field(entity = Doubled, max = 2)]
    foreign: Vec<Option<u64>>,
    #[ignore]
    #[field(entity)]
    actor: Option<Handle>,
    #[field(via = u32)]
    hosts: [Ipv4Addr; 1],
    #[field(via = u8, codec = Bits(4))]
    count: NonZeroU8,
}

#[test]
fn entity_and_via_apply_to_each_element() {
    let hosts = [Ipv4Addr::LOCALHOST];
    let event = Carried {
        own: Handle(5),
        foreign: vec![Some(3), None],
        actor: None,
        hosts,
        count: NonZeroU8::MIN,
    };
    assert_eq!(round_trip(&event), [5, 2, 0b101, 6, 1, 0, 0, 127]);
    let error = from_bytes::<Carried>(&[5, 0, 127, 0, 0, 1, 0]).unwrap_err();
    assert_eq!((error.field(), error.cause()), ("count", DecodeCause::Conversion));
}

#[derive(Debug, PartialEq, NetEvent)]
#[route_near(at, radius = reach, except = caster)]
struct Spell {
    #[field(via = [f32; 2])]
    at: (f32, f32),
    #[ignore]
    reach: u8,
    #[field(entity = Doubled, ignore)]
    caster: u64,
}

#[derive(Debug, PartialEq, EventSet)]
enum Converted {
    Spell(Spell),
    Carried(Carried),
}

#[test]
fn routes_read_converted_fields() {
    let mut hub = TestHub::<Converted>::new(Config::default());
    let sessions = [(2, 0.0), (4, 5.0), (6, 30.0)].map(|(entity, x)| {
        let session = hub.join();
        hub.place(EntityId::new(entity), [x, 100.0]);
        hub.set_owner(EntityId::new(entity), session);
        hub.set_interest(session, Interest::around([x, 100.0], 20.0));
        session
    });
    let heard = |hub: &mut TestHub<Converted>| {
        hub.tick();
        sessions.map(|session| hub.received(session).len())
    };

    hub.emit(&Spell { at: (12.0, 100.0), reach: 15, caster: 1 });
    assert_eq!(heard(&mut hub), [0, 1, 0]);

    let carried = |foreign, actor| Carried {
        own: Handle(99),
        foreign,
        actor,
        hosts: [Ipv4Addr::LOCALHOST],
        count: NonZeroU8::MIN,
    };
    hub.emit(&carried(vec![None, Some(3)], None));
    assert_eq!(heard(&mut hub), [0, 0, 1]);
    hub.emit(&carried(vec![Some(1)], Some(Handle(4))));
    assert_eq!(heard(&mut hub), [1, 0, 0]);
}
