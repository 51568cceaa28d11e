//! What a player must not miss travels as state, so a stalled client catches up at once.
//!
//! A state block's format is the game's own. This one is six little-endian `u32`s, which
//! `page/state.ts` reads: health, kills, the three teams' scores, and the cost of everything.

use std::io::Write;

use subs_runtime::EventStats;

use crate::ArenaHub;
use crate::world::{TICK_RATE, World};

#[derive(Default)]
pub(crate) struct State {
    scores: [u32; 3],
    /// The bytes a second that a client would get if every event went to everyone.
    everything: u32,
    /// How many of each event had been emitted at the last measurement.
    emitted: Vec<u64>,
    /// The last tick in which the scores or the cost changed.
    changed_at: u64,
}

impl State {
    /// Ends the tick, giving each player the state if it has changed since their last frame.
    pub(crate) fn end_tick(&mut self, world: &World, hub: &mut ArenaHub) {
        let now = hub.current_tick();
        if self.scores != world.scores {
            (self.scores, self.changed_at) = (world.scores, now);
        }
        if now.is_multiple_of(TICK_RATE.into()) {
            (self.everything, self.changed_at) = (self.measure(hub.event_stats()), now);
        }

        hub.tick_with_state(|_, block| {
            let id = world.players.get(&block.session());
            let Some(fighter) = id.and_then(|id| world.fighters.get(id)) else {
                return;
            };
            if block.last_frame() < Some(self.changed_at.max(fighter.changed_at)) {
                let [ember, tide, moss] = self.scores;
                let health = fighter.health.into();
                let numbers = [health, fighter.kills, ember, tide, moss, self.everything];
                let bytes = numbers.map(u32::to_le_bytes);
                let written = block.write_all(bytes.as_flattened());
                written.expect("24 bytes fit any frame");
            }
        });
    }

    /// The bytes emitted since the last call, taking each event at its type's mean size on the wire.
    fn measure(&mut self, events: &[EventStats]) -> u32 {
        self.emitted.resize(events.len(), 0);
        let costs = events.iter().zip(&mut self.emitted).map(|(event, before)| {
            let count = event.emitted - std::mem::replace(before, event.emitted);
            count as f64 * event.bytes as f64 / event.delivered.max(1) as f64
        });
        costs.sum::<f64>() as u32
    }
}
