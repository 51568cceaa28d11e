//! A game with typed state that does only what its clients' scripts say, so that a client in another
//! language can test itself against a real hub.

#![allow(missing_docs)]

use subs_runtime::prelude::*;
use subs_runtime::schema::Catalog;

#[derive(Clone, Copy, NetValue)]
pub struct Team(pub u8);

impl Group for Team {
    fn id(&self) -> u64 {
        self.0.into()
    }
}

#[derive(NetState)]
#[route_to_known]
#[net(position = at)]
pub struct Body {
    /// The number by which scripts name the entity.
    pub who: u8,
    pub at: [f32; 2],
}

#[derive(NetState)]
#[route_to_known]
pub struct Title {
    #[field(max = 32)]
    pub text: String,
}

#[derive(NetState)]
#[route_to_owner]
pub struct Gold {
    pub amount: u64,
}

#[derive(NetState)]
#[route_to_owner]
pub struct Mine;

#[derive(NetState)]
#[route_to_group(team)]
pub struct Plan {
    pub team: Team,
    pub target: EntityId,
}

#[derive(NetEvent)]
#[route_to_known(target)]
#[net(reliable)]
pub struct Hit {
    pub target: EntityId,
    pub damage: u16,
}

/// A script has run. Its frame has the states that resulted, unless the budget held some back.
#[derive(NetEvent)]
#[broadcast]
#[net(reliable)]
pub struct Done {
    pub script: u32,
}

#[derive(EventSet)]
pub enum Events {
    Title(Title),
    Body(Body),
    Hit(Hit),
    Mine(Mine),
    Gold(Gold),
    Plan(Plan),
    Done(Done),
}

/// One call of the hub. `Claim`, `Watch` and `Enlist` are for the session that sent it.
#[derive(NetValue)]
pub enum Step {
    Move {
        who: u8,
        at: [f32; 2],
    },
    Name {
        who: u8,
        #[field(max = 32)]
        text: String,
    },
    Unname {
        who: u8,
    },
    Pay {
        who: u8,
        amount: u64,
    },
    Plot {
        who: u8,
        team: u8,
        target: u8,
    },
    Claim {
        who: u8,
    },
    Hide {
        who: u8,
        hidden: bool,
    },
    Strike {
        who: u8,
        damage: u16,
    },
    Despawn {
        who: u8,
    },
    Watch {
        at: [f32; 2],
        radius: f32,
    },
    Enlist {
        team: u8,
        member: bool,
    },
}

/// Its steps run in one tick.
#[derive(NetEvent)]
#[route_to_server]
pub struct Script {
    pub number: u32,
    #[field(max = 100)]
    pub steps: Vec<Step>,
}

#[derive(EventSet)]
pub enum Commands {
    Script(Script),
}

pub fn catalog() -> Catalog {
    Catalog::of::<Events, Commands>()
}

/// Runs the scripts that have come, and ends the tick.
pub fn update(hub: &mut Hub<Events, Commands>) {
    while let Some(input) = hub.next_input() {
        if let Input::Command { session, command: Commands::Script(script), .. } = input {
            script.steps.into_iter().for_each(|step| run(hub, session, step));
            hub.emit(&Done { script: script.number });
        }
    }
    hub.tick();
}

fn run(hub: &mut Hub<Events, Commands>, session: SessionId, step: Step) {
    let id = |who: u8| EntityId::new(who.into());
    match step {
        Step::Move { who, at } => hub.set(id(who), &Body { who, at }),
        Step::Name { who, text } => hub.set(id(who), &Title { text }),
        Step::Unname { who } => hub.unset::<Title>(id(who)),
        Step::Pay { who, amount } => hub.set(id(who), &Gold { amount }),
        Step::Plot { who, team, target } => {
            hub.set(id(who), &Plan { team: Team(team), target: id(target) });
        }
        Step::Claim { who } => {
            hub.set_owner(id(who), session);
            hub.set(id(who), &Mine);
        }
        Step::Hide { who, hidden: true } => hub.hide(id(who)),
        Step::Hide { who, hidden: false } => hub.unhide(id(who)),
        Step::Strike { who, damage } => hub.emit(&Hit { target: id(who), damage }),
        Step::Despawn { who } => hub.despawn(id(who)),
        Step::Watch { at, radius } => hub.set_interest(session, Interest::around(at, radius)),
        Step::Enlist { team, member: true } => hub.join_group(session, Team(team)),
        Step::Enlist { team, member: false } => hub.leave_group(session, Team(team)),
    }
}
