//! Holds each bot's replica against the game's own data.

use std::collections::{BTreeMap, HashMap};

use subs_runtime::prelude::*;
use subs_runtime::{from_bytes, to_bytes};

use crate::bot::Tally;
use crate::events::{Body, Health, NeedsHelp, Purse};
use crate::game::Game;

/// The fighters that one bot holds, by net id.
type View = BTreeMap<u64, States>;

#[derive(Debug, PartialEq)]
struct States {
    body: Option<Body>,
    health: Option<Health>,
    purse: Option<Purse>,
    needs_help: Option<NeedsHelp>,
}

/// What each bot should hold.
pub struct Truth(HashMap<SessionId, View>);

impl Truth {
    /// Tries every pair of fighters.
    pub fn of(game: &Game) -> Self {
        let views = game.fighters.values().map(|viewer| {
            let seen = game.fighters.iter().filter(|&(&id, _)| game.hub.sees(viewer.session, id));
            let view = seen.map(|(&id, fighter)| {
                let calls = fighter.is_wounded() && fighter.squad == viewer.squad;
                let is_own = fighter.session == viewer.session;
                let states = States {
                    body: Some(quantized(&Body { at: fighter.at })),
                    health: Some(Health(fighter.health)),
                    purse: is_own.then_some(Purse { gold: fighter.gold }),
                    needs_help: calls.then_some(NeedsHelp { squad: fighter.squad }),
                };
                (game.hub.net_id(id).expect("what is seen is registered").get(), states)
            });
            (viewer.session, view.collect())
        });
        Self(views.collect())
    }

    /// Fails on the first fighter that a bot lacks, has wrong, or should not have.
    pub fn check(&self, tallies: &[Tally]) -> Result<(), String> {
        for bot in tallies {
            let session = bot.session;
            let expected = self.0.get(&session).ok_or(format!("session {session} left early"))?;
            let held = view_of(bot);
            let mut ids = expected.keys().chain(held.keys());
            if let Some(id) = ids.find(|id| expected.get(id) != held.get(id)) {
                let (held, expected) = (held.get(id), expected.get(id));
                return Err(format!("session {session} has {held:?} as {id}, not {expected:?}"));
            }
        }
        let (bots, fighters) = (tallies.len(), self.0.values().map(View::len).sum::<usize>());
        println!(
            "All {bots} replicas match the server, in all {fighters} fighters that they hold."
        );
        Ok(())
    }
}

fn view_of(Tally { replica, .. }: &Tally) -> View {
    let states = |id| States {
        body: replica.get(id).cloned(),
        health: replica.get(id).cloned(),
        purse: replica.get(id).cloned(),
        needs_help: replica.get(id).cloned(),
    };
    replica.entities().map(|id| (id.get(), states(id))).collect()
}

fn quantized(body: &Body) -> Body {
    from_bytes(&to_bytes(body).expect("it is on the field")).expect("the bytes are whole")
}
