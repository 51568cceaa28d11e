//! A player's side: what their client has been told.

use bevy_ecs::prelude::*;
use dungeon_gameplay::components::Dungeon;
use dungeon_gameplay::entity::id;
use subs_runtime::prelude::*;
use subs_runtime::testing::TestHub;

use crate::protocol::{Events, HealthBars, Orders};
use crate::server::Server;

/// The server, with clients that need no sockets.
pub type Game = TestHub<Events, Orders, Dungeon, Server>;

pub struct Screen {
    pub session: SessionId,
    /// How many events this player was too slow for.
    pub lost: u64,
    health: HealthBars,
}

impl Screen {
    pub fn join(game: &mut Game, dungeon: Dungeon) -> Self {
        Self { session: game.join_as(dungeon), lost: 0, health: HealthBars::default() }
    }

    /// Takes in what has arrived, and gives the events.
    pub fn refresh(&mut self, game: &mut Game) -> Vec<Events> {
        let mut events = Vec::new();
        for incoming in game.received(self.session) {
            match incoming {
                Incoming::Event { event, .. } => events.push(event),
                Incoming::Lost(lost) => self.lost += lost.count,
                Incoming::State { bytes, .. } => {
                    self.health = subs_runtime::from_bytes(&bytes).expect("the block is whole");
                }
                _ => {}
            }
        }
        events
    }

    /// The health that this screen shows for `creature`.
    pub fn health_of(&self, game: &mut Game, creature: Entity) -> Option<u16> {
        let net_id = game.hub().net_id(id(creature))?.get();
        let bar = self.health.bars.iter().find(|bar| bar.net_id == net_id)?;
        Some(bar.health)
    }

    pub fn bar_count(&self) -> usize {
        self.health.bars.len()
    }
}
