//! The catalog of an event set, and its JSON.

use bytes::Bytes;
use subs_runtime::codec::EntityId;
use subs_runtime::schema::{Catalog, NoCommands};
use subs_runtime::{EventSet, NetEvent, NetValue, broadcast, route_to_server};

#[derive(NetValue)]
pub(crate) struct Tile(pub u8);

#[derive(NetValue)]
pub(crate) enum Loot {
    Nothing,
    Gold { amount: u16 },
}

#[derive(NetEvent)]
#[broadcast]
#[net(reliable)]
pub(crate) struct EveryKind {
    pub flag: bool,
    #[field(codec = Bits(5))]
    pub int: i8,
    #[field(codec = VarUInt)]
    pub varint: u64,
    #[field(codec = Range(1, u64::MAX))]
    pub range: u64,
    #[field(codec = F16)]
    pub float: f32,
    #[field(codec = Quant(-0.1, 1.0 / 3.0, 9))]
    pub quant: f32,
    #[field(codec = Angle(7))]
    pub angle: f32,
    #[field(codec = Quat(10))]
    pub quat: [f32; 4],
    pub entity: EntityId,
    #[field(max = 20)]
    pub text: String,
    #[field(max = 30)]
    pub bytes: Bytes,
    #[field(max = 4)]
    pub list: Vec<Option<bool>>,
    pub array: [Tile; 2],
    pub tuple: (bool, EntityId),
    #[field(name = "drop", default)]
    pub loot: Option<Loot>,
    #[field(ignore)]
    pub secret: u64,
}

#[derive(NetEvent)]
#[route_to_server(per_second = 2)]
pub(crate) struct Jump;

#[derive(EventSet)]
pub(crate) enum Events {
    EveryKind(EveryKind),
}

#[derive(EventSet)]
pub(crate) enum Commands {
    Jump(Jump),
}

#[test]
fn the_json_is_canonical() {
    let expected = r#"{"format":1,"events":[{"name":"EveryKind","delivery":"reliable","fields":[
        {"name":"flag","layout":{"kind":"bool"}},
        {"name":"int","layout":{"kind":"int","signed":true,"bits":5}},
        {"name":"varint","layout":{"kind":"varint","signed":false,"bits":64}},
        {"name":"range","layout":{"kind":"range","min":"1","max":"18446744073709551615"}},
        {"name":"float","layout":{"kind":"float","bits":16}},
        {"name":"quant","layout":{"kind":"quant","min":-0.1,"max":0.3333333333333333,"bits":9}},
        {"name":"angle","layout":{"kind":"angle","bits":7}},
        {"name":"quat","layout":{"kind":"quat","bits":10}},
        {"name":"entity","layout":{"kind":"entity"}},
        {"name":"text","layout":{"kind":"text","max":20}},
        {"name":"bytes","layout":{"kind":"bytes","max":30}},
        {"name":"list","layout":{"kind":"list","max":4,"item":{"kind":"option","item":{"kind":"bool"}}}},
        {"name":"array","layout":{"kind":"array","len":2,"item":{"kind":"struct","fields":[
            {"name":"0","layout":{"kind":"int","signed":false,"bits":8}}]}}},
        {"name":"tuple","layout":{"kind":"tuple","items":[{"kind":"bool"},{"kind":"entity"}]}},
        {"name":"drop","layout":{"kind":"option","item":{"kind":"enum","variants":[
            {"name":"Nothing","fields":[]},
            {"name":"Gold","fields":[{"name":"amount","layout":{"kind":"int","signed":false,"bits":16}}]}]}},
            "default":true}]}],
        "commands":[{"name":"Jump","delivery":"best_effort","per_second":2,"fields":[]}]}"#;
    let catalog = Catalog::of::<Events, Commands>();
    assert_eq!(catalog.to_json(), expected.split_whitespace().collect::<String>());
    assert_eq!(Catalog::from_json(expected.as_bytes()).unwrap(), catalog);
}

#[test]
fn modules_type_names_and_variant_order_do_not_matter() {
    mod one {
        use super::*;

        #[derive(NetEvent)]
        #[broadcast]
        pub(crate) struct Alpha(pub Tile);

        #[derive(NetEvent)]
        #[broadcast]
        pub(crate) struct Beta;

        #[derive(EventSet)]
        pub(crate) enum Set {
            A(Alpha),
            B(Beta),
        }
    }
    mod another {
        use super::*;

        #[derive(NetValue)]
        pub(crate) struct Square(pub u8);

        #[derive(NetEvent)]
        #[broadcast]
        #[net(name = "Alpha")]
        pub(crate) struct Renamed(pub Square);

        #[derive(NetEvent)]
        #[broadcast]
        pub(crate) struct Beta;

        #[derive(EventSet)]
        pub(crate) enum Reversed {
            First(Beta),
            Second(Renamed),
        }
    }
    assert_eq!(
        Catalog::of::<one::Set, NoCommands>().to_json(),
        Catalog::of::<another::Reversed, NoCommands>().to_json()
    );
}
