//! A game with requests and an unreliable command, which says all that it hears, so that a client in
//! another language can test its sessions against a real hub.

#![allow(missing_docs)]

use subs_runtime::Request;
use subs_runtime::prelude::*;
use subs_runtime::schema::Catalog;

const SHOP: EntityId = EntityId::new(0);
const STOCK: u32 = 10;

#[derive(NetState)]
#[route_to_known]
pub struct Stock {
    pub left: u32,
}

/// One input of the game's.
#[derive(NetEvent)]
#[broadcast]
#[net(reliable)]
pub struct Heard {
    #[field(max = 32)]
    pub what: String,
    pub seen_tick: Option<u64>,
}

#[derive(EventSet)]
pub enum Events {
    Stock(Stock),
    Heard(Heard),
}

#[derive(NetValue)]
pub struct Receipt {
    pub left: u32,
}

#[derive(NetValue)]
pub enum Refusal {
    SoldOut,
}

#[derive(NetEvent)]
#[route_to_server(reply = Result<Receipt, Refusal>)]
pub struct Buy {
    pub count: u32,
}

/// The game never answers it.
#[derive(NetEvent)]
#[route_to_server(per_second = 1, reply = bool)]
pub struct Haggle;

#[derive(NetEvent)]
#[route_to_server]
#[net(unreliable)]
pub struct Steer {
    pub heading: u8,
}

#[derive(EventSet)]
pub enum Commands {
    Buy(Request<Buy>),
    Haggle(Request<Haggle>),
    Steer(Steer),
}

pub fn catalog() -> Catalog {
    Catalog::of::<Events, Commands>()
}

#[derive(Default)]
pub struct Shop {
    sold: u32,
}

impl Shop {
    /// Runs one tick.
    pub fn update(&mut self, hub: &mut Hub<Events, Commands>) {
        while let Some(input) = hub.next_input() {
            let (what, seen_tick) = match input {
                Input::Command { command, seen_tick, .. } => (self.obey(command), seen_tick),
                Input::Detached { .. } => ("detached".into(), None),
                Input::Reattached { .. } => ("reattached".into(), None),
                Input::Joined { session, .. } => {
                    hub.set_interest(session, Interest::world());
                    continue;
                }
                _ => continue,
            };
            hub.emit(&Heard { what, seen_tick });
        }
        hub.set(SHOP, &Stock { left: STOCK - self.sold });
        hub.tick();
    }

    fn obey(&mut self, command: Commands) -> String {
        match command {
            Commands::Buy(request) => {
                let count = request.count;
                let left = (STOCK - self.sold).checked_sub(count);
                self.sold += left.map_or(0, |_| count);
                request.reply(&left.map(|left| Receipt { left }).ok_or(Refusal::SoldOut));
                format!("buy {count}")
            }
            Commands::Haggle(_) => "haggle".into(),
            Commands::Steer(Steer { heading }) => format!("steer {heading}"),
        }
    }
}
