//! States in the catalog, and how they may change.

use std::fmt::Debug;
use std::time::Duration;

use serde_json::{Value, json};
use subs_runtime::prelude::*;
use subs_runtime::schema::Catalog;
use subs_runtime::{ClientBuilder, Closed};

use crate::parsing::parse;

/// Declares a module with these types, and their set as `Events`.
macro_rules! build {
    ($module:ident: $($(#[$attribute:meta])* $name:ident $fields:tt;)*) => {
        mod $module {
            use super::*;

            $(
                #[derive(Debug)]
                $(#[$attribute])*
                pub(super) struct $name $fields;
            )*

            #[derive(Debug, EventSet)]
            pub(super) enum Events {
                $($name($name)),*
            }
        }
    };
}

build! { old:
    #[derive(NetState)] #[route_to_owner] Purse(pub u8);
    #[derive(NetEvent)] #[broadcast] Hit(pub u8);
    #[derive(NetState)] #[route_to_known] Health(#[field(codec = Bits(3))] pub u8);
}

// Appends to `Health` within its byte, changes a route, and adds a state that moves every tag.
build! { new:
    #[derive(NetState)] #[route_to_known] Armour(#[field(max = 9)] pub String);
    #[derive(NetState)] #[route_to_known]
    Health(#[field(codec = Bits(3))] pub u8, #[field(codec = Bits(9), default)] pub u16);
    #[derive(NetState)] #[route_to_known] Purse(pub u8);
    #[derive(NetEvent)] #[broadcast] Hit(pub u8);
}

build! { stateless:
    #[derive(NetEvent)] #[broadcast] Hit(pub u8);
}

build! { wider:
    #[derive(NetState)] #[route_to_owner] Purse(pub u16);
}

build! { no_default:
    #[derive(NetState)] #[route_to_owner] Purse(pub u8, pub bool);
}

build! { purse_as_event:
    #[derive(NetEvent)] #[broadcast] Purse(pub u8);
}

const WOLF: EntityId = EntityId::new(7);

/// What a client of `Theirs` makes of the first tick of a hub on which `play` has been called.
fn first_tick<Ours: EventSet, Theirs: EventSet + Debug>(
    play: impl FnOnce(&mut Hub<Ours>),
) -> Result<Vec<String>, Closed> {
    let mut hub = Hub::<Ours>::new(Config::default()).unwrap();
    let mut port = hub.acceptor().open(()).unwrap();
    hub.next_input().unwrap();
    hub.set_interest(port.session(), Interest::world());
    hub.set_owner(WOLF, port.session());
    play(&mut hub);
    hub.tick();

    let mut client = ClientBuilder::<Theirs>::default().into_core();
    client.receive(&port.welcome(), Duration::ZERO);
    port.consume_frame(|frame| client.receive(frame, Duration::ZERO));
    let mut values = Vec::new();
    while let Some(incoming) = client.next_incoming()? {
        match incoming {
            Incoming::Entered { states, .. } => values.extend(states),
            Incoming::Event { event, .. } => values.push(event),
            _ => {}
        }
    }
    Ok(values.iter().map(|value| format!("{value:?}")).collect())
}

/// Why the client refuses the server, which the public check must say too.
fn refusal<Server: EventSet, Client: EventSet + Debug>() -> String {
    let closed = first_tick::<Server, Client>(|_| {}).unwrap_err();
    assert_eq!(closed.code, CloseCode::SCHEMA_MISMATCH);
    let checked =
        Catalog::of::<Server, NoCommands>().check_client(&Catalog::of::<Client, NoCommands>());
    assert_eq!(checked.unwrap_err().to_string(), closed.reason);
    closed.reason
}

#[test]
fn an_older_client_skips_a_new_state_and_an_appended_field() {
    let got = first_tick::<new::Events, old::Events>(|hub| {
        hub.set(WOLF, &new::Armour("mail".into()));
        hub.set(WOLF, &new::Health(5, 511));
        hub.set(WOLF, &new::Purse(30));
        hub.emit(&new::Hit(1));
    });
    assert_eq!(got.unwrap(), ["Purse(Purse(30))", "Health(Health(5))", "Hit(Hit(1))"]);
}

#[test]
fn a_newer_client_gives_defaults_for_what_an_older_server_lacks() {
    let got = first_tick::<old::Events, new::Events>(|hub| {
        hub.set(WOLF, &old::Health(5));
        hub.set(WOLF, &old::Purse(30));
    });
    assert_eq!(got.unwrap(), ["Health(Health(5, 0))", "Purse(Purse(30))"]);
}

#[test]
fn a_set_may_gain_its_first_state() {
    let older_client = first_tick::<old::Events, stateless::Events>(|hub| {
        hub.set(WOLF, &old::Health(5));
        hub.emit(&old::Hit(1));
    });
    let newer_client =
        first_tick::<stateless::Events, old::Events>(|hub| hub.emit(&stateless::Hit(1)));
    assert_eq!([older_client.unwrap(), newer_client.unwrap()], [["Hit(Hit(1))"]; 2]);
}

#[test]
fn what_is_refused_in_an_event_is_refused_in_a_state() {
    assert_eq!(
        refusal::<wider::Events, old::Events>(),
        "state `Purse`, field `0`: the server has U16, the client has U8"
    );
    assert_eq!(
        refusal::<old::Events, no_default::Events>(),
        "state `Purse`, field `1`: only the client has it, so it must say `#[field(default)]`"
    );
}

#[test]
fn an_event_cannot_become_a_state_nor_a_state_an_event() {
    assert_eq!(
        refusal::<old::Events, purse_as_event::Events>(),
        "event `Purse`: the server has it among its states"
    );
    assert_eq!(
        refusal::<purse_as_event::Events, old::Events>(),
        "state `Purse`: the server has it among its events"
    );
}

#[test]
fn states_are_a_third_list_that_survives_a_round_trip() {
    let catalog = Catalog::of::<old::Events, NoCommands>();
    let fields = |bits: u8| {
        format!(r#"[{{"name":"0","layout":{{"kind":"int","signed":false,"bits":{bits}}}}}]"#)
    };
    let (three, eight) = (fields(3), fields(8));
    let expected = format!(
        r#"{{"format":1,"events":[{{"name":"Hit","delivery":"best_effort","fields":{eight}}}],"commands":[],"states":[{{"name":"Health","delivery":"state","fields":{three}}},{{"name":"Purse","delivery":"state","fields":{eight}}}]}}"#
    );
    assert_eq!(catalog.to_json(), expected);
    assert_eq!(Catalog::from_json(expected.as_bytes()), Ok(catalog));
}

#[test]
fn an_empty_list_of_states_is_left_out() {
    let catalog = Catalog::of::<stateless::Events, NoCommands>();
    assert!(!catalog.to_json().contains("states") && !catalog.to_typescript().contains("tates"));

    let mut document: Value = catalog.to_json().parse().unwrap();
    document["states"] = json!([]);
    assert_eq!(parse(&document), catalog);
}

#[test]
fn a_malformed_list_of_states_is_refused() {
    let named = |name: &str| json!({"name": name, "delivery": "state", "fields": []});
    let document = |states: Value| json!({"format": 1, "events": [named("Hit")], "commands": [named("Jump")], "states": states});
    let no_bits = json!([{"name": "x", "layout": {"kind": "int", "signed": false, "bits": 0}}]);
    for (states, problem) in [
        (json!({}), r#""states" must be"#),
        (json!([named("B"), named("A")]), "states must be sorted"),
        (json!([named("A"), named("A")]), "two states are named `A`"),
        (json!([named("Hit")]), "`Hit` is both an event and a state"),
        (json!([{"name": "A", "delivery": "state", "fields": no_bits}]), "state `A`: field `x`"),
    ] {
        let error = Catalog::from_json(document(states).to_string().as_bytes()).unwrap_err();
        assert!(error.to_string().contains(problem), "{error}");
    }
    // Only a command may share a state's name.
    assert!(parse(&document(json!([named("Jump")]))).to_json().contains("states"));
}

#[test]
fn the_typescript_module_has_the_states_apart() {
    let expected = r#"// Generated by subs from a Rust event set. Do not edit.

export interface Events {
  Hit: {
    "0": number;
  };
}

export interface Commands {
}

export interface States {
  Armour: {
    "0": string;
  };
  Health: {
    "0": number;
    "1": number;
  };
  Purse: {
    "0": number;
  };
}

"#;
    let catalog = Catalog::of::<new::Events, NoCommands>();
    let module = catalog.to_typescript();
    let (types, constant) = module.split_once("export const catalog = ").unwrap();
    assert_eq!(types, expected);
    let constant = constant.strip_suffix(" as const;\n").unwrap();
    assert_eq!(Catalog::from_json(constant.as_bytes()), Ok(catalog));
}
