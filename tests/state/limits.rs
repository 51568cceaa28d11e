//! The sets that `Hub::new` refuses, and the most states of one entity.

use subs_runtime::ConfigError;

use crate::game::*;

#[derive(Clone, Debug, PartialEq, NetState)]
#[route_to_known]
struct Portrait([u8; 200]);

#[derive(Clone, Debug, PartialEq, EventSet)]
enum Large {
    Health(Health),
    Portrait(Portrait),
}

/// A block's header, the longest net id, and both states with their heads.
const LARGEST_ENTRY: usize = 4 + 8 + (1 + 1) + (1 + 200);
/// What a frame keeps for its own header and those of its other blocks.
const HEADERS: usize = 41;

fn assert_carries_the_largest_entry(config: Config) {
    let mut hub = TestHub::<Large>::new(config);
    let session = hub.join();
    hub.set_interest(session, Interest::world());
    hub.set(WOLF, &Health(9));
    hub.set(WOLF, &Portrait([7; 200]));
    hub.tick();
    let mut replica = Replica::new();
    hub.received(session).iter().for_each(|incoming| replica.apply(incoming));
    assert_eq!(replica.get(WOLF), Some(&Health(9)));
    assert_eq!(replica.get(WOLF), Some(&Portrait([7; 200])));
}

#[test]
fn the_budget_must_hold_the_largest_entry() {
    assert_carries_the_largest_entry(Config::default().max_state_bytes(LARGEST_ENTRY));
    let error = Hub::<Large>::new(Config::default().max_state_bytes(LARGEST_ENTRY - 1));
    assert_eq!(
        error.unwrap_err().to_string(),
        "`Config::max_state_bytes` is 214, but must be 215 for an entity with every state at its largest; the largest is `Portrait`"
    );
}

#[test]
fn a_frame_must_hold_the_largest_entry_even_if_that_is_over_half_of_it() {
    assert_carries_the_largest_entry(Config::default().max_frame_bytes(HEADERS + LARGEST_ENTRY));
    let error = Hub::<Large>::new(Config::default().max_frame_bytes(HEADERS + LARGEST_ENTRY - 1));
    assert_eq!(
        error.unwrap_err().to_string(),
        "`Config::max_frame_bytes` is 255, but must be 256 for an entity with every state at its largest; the largest is `Portrait`"
    );
}

#[test]
fn a_set_without_states_is_refused_no_frame_size_for_their_sake() {
    #[derive(EventSet)]
    enum Stateless {
        News(News),
    }
    assert!(Hub::<Stateless>::new(Config::default().max_frame_bytes(64)).is_ok());
    assert!(Hub::<Stateless>::new(Config::default().max_state_bytes(1)).is_ok());
}

#[test]
fn states_are_no_commands() {
    let error = Hub::<Events, Large>::new(Config::default()).unwrap_err();
    assert!(matches!(error, ConfigError::WrongSet { name: "Health", .. }), "{error}");
}

macro_rules! many_states {
    ($($name:ident)*) => {
        $(
            #[derive(Debug, NetState)]
            #[route_to_known]
            struct $name(u8);
        )*

        #[derive(Debug, EventSet)]
        enum Many {
            $($name($name),)*
            Health(Health),
        }

        fn set_all(hub: &mut Hub<Many>, value: u8) {
            $(hub.set(WOLF, &$name(value));)*
        }
    };
}

many_states! {
    A0 A1 A2 A3 A4 A5 A6 A7 B0 B1 B2 B3 B4 B5 B6 B7 C0 C1 C2 C3 C4 C5 C6 C7 D0 D1 D2 D3 D4 D5 D6 D7
    E0 E1 E2 E3 E4 E5 E6 E7 F0 F1 F2 F3 F4 F5 F6 F7 G0 G1 G2 G3 G4 G5 G6 G7 H0 H1 H2 H3 H4 H5 H6 H7
}

#[test]
fn an_entity_has_up_to_64_types_of_state() {
    let mut hub = TestHub::<Many>::new(Config::default());
    let session = hub.join();
    hub.set_interest(session, Interest::world());
    set_all(&mut hub, 1);
    hub.tick();
    let received = hub.received(session);
    assert!(matches!(&received[0], Incoming::Entered { states, .. } if states.len() == 64));

    hub.set(WOLF, &Health(9));
    set_all(&mut hub, 2);
    assert_eq!(hub.tick().dropped, 1);
    assert_eq!(hub.received(session).len(), 64);
    assert_eq!(drops(&hub), [("Health", DropCause::TooManyStates, 1)]);

    // The limit is the entity's and not the set's.
    hub.set(HERO, &Health(9));
    hub.tick();
    assert!(matches!(hub.received(session)[..], [Incoming::Entered { entity: HERO, .. }]));
}

#[test]
fn of_65_types_in_one_tick_the_last_is_dropped() {
    let mut hub = TestHub::<Many>::new(Config::default());
    set_all(&mut hub, 1);
    hub.set(WOLF, &Health(9));
    hub.tick();
    assert_eq!(drops(&hub), [("Health", DropCause::TooManyStates, 1)]);
}

#[test]
fn unsetting_a_type_that_an_entity_never_had_does_not_count_towards_its_64() {
    let mut hub = TestHub::<Many>::new(Config::default());
    hub.set(WOLF, &A0(1));
    hub.unset::<Health>(WOLF);
    hub.tick();
    set_all(&mut hub, 1);
    hub.tick();
    assert_eq!(drops(&hub), []);
}
