//! All that travels: states and events to the clients, and orders from them.

use dungeon_gameplay::components::{Health, Hero, Position};
use dungeon_gameplay::messages::{Attack, Died, Eruption, Hit, Walk};
use subs_runtime::prelude::*;

#[derive(Clone, Debug, PartialEq, EventSet)]
pub enum Events {
    Position(Position),
    Health(Health),
    Hero(Hero),
    Hit(Hit),
    Eruption(Eruption),
    Died(Died),
}

#[derive(EventSet)]
pub enum Orders {
    Walk(Walk),
    Attack(Attack),
}
