//! What goes wrong, and for how long.

use crate::connection::{KICK_CODE, KICK_REASON, Parting};
use crate::events::MAX_PADDING;
use crate::network::{Cut, DIRECTIONS, Direction, Path};
use crate::player::Presence;
use crate::trace::Seen;
use crate::world::World;

/// Longer than the lag, stall and silence limits.
const LONGEST_STEPS: u32 = 45;
/// Stalls and naps of this many steps in all are within every limit.
const HARMLESS_STEPS: u32 = 6;

/// The server stands still: its game loop alone, or its links too.
pub(crate) struct Pause {
    pub steps_left: u32,
    /// How many ticks it runs at once afterwards.
    pub catch_up: u32,
    pub stops_links: bool,
}

pub(crate) struct Stall {
    path: Path,
    direction: Direction,
    steps_left: u32,
}

impl World {
    fn duration(&mut self) -> u32 {
        let longest = if self.rng.bool() { 15 } else { LONGEST_STEPS };
        self.rng.u32(1..=longest)
    }

    pub(crate) fn maybe_pause(&mut self) {
        // A server that has just had trouble often has more.
        let odds = if self.has_just_resumed { 5 } else { 70 };
        if self.pause.is_some() || self.rng.u8(..odds) != 0 {
            return;
        }
        let (steps_left, stops_links) = (self.duration(), self.rng.bool());
        let catch_up = if self.rng.bool() { steps_left } else { 0 };
        self.trace.tell(format_args!(
            "the server pauses for {steps_left} steps; its links too: {stops_links}"
        ));
        self.trace.count(if stops_links { Seen::ProcessPause } else { Seen::GamePause }, true);
        self.pause = Some(Pause { steps_left, catch_up, stops_links });
    }

    /// Brings one fault on one player. The first player meets none that could excuse closing it.
    pub(crate) fn strike(&mut self) {
        let victim = self.rng.usize(..self.players.len());
        let Some(id) = self.players[victim].connection else {
            return;
        };
        let harmless = [Seen::Kick, Seen::Leave];
        let harmful = [
            Seen::Stall,
            Seen::Stall,
            Seen::Stall,
            Seen::Nap,
            Seen::Reset,
            Seen::Cut,
            Seen::Cut,
            Seen::Outage,
            Seen::Garbage,
            Seen::Flood,
        ];
        let is_harmful = self.rng.u8(..5) != 0;
        if is_harmful && victim == 0 {
            return;
        }
        let choices: &[Seen] = if is_harmful { &harmful } else { &harmless };
        let fault = choices[self.rng.usize(..choices.len())];
        let (steps, side) = (self.duration(), self.rng.usize(..3));
        let directions = DIRECTIONS.get(side..=side).unwrap_or(&DIRECTIONS);

        let (player, connection) = (&mut self.players[victim], &mut self.connections[id]);
        let is_playing = self.pause.is_none() && connection.present().is_some();
        let path = connection.dialer.path();
        match fault {
            Seen::Stall => {
                for &direction in directions {
                    path.set_stalled(direction, true);
                    self.stalls.push(Stall { path: path.clone(), direction, steps_left: steps });
                }
            }
            Seen::Nap => player.nap = steps,
            Seen::Reset => path.reset(),
            Seen::Cut => path.cut(Cut::any(&mut self.rng, 300)),
            Seen::Outage => {
                path.reset();
                connection.dialer.start_outage(steps);
            }
            Seen::Garbage => {
                let mut garbage = vec![0; self.rng.usize(1..40)];
                self.rng.fill(&mut garbage);
                // Often a whole message of some likely kind, so that it gets past the framing.
                if self.rng.u8(..3) != 0 {
                    garbage[0] %= 19;
                    garbage.splice(..0, (garbage.len() as u32).to_le_bytes());
                }
                path.inject(directions[0], &garbage);
                connection.is_garbled = true;
            }
            Seen::Flood if is_playing => {
                for _ in 0..self.rng.u32(10..130) {
                    self.game.send_parcel(connection, false, MAX_PADDING);
                }
            }
            Seen::Kick if is_playing && connection.parting.is_none() => {
                self.game.hub.kick(connection.session.unwrap(), KICK_CODE, KICK_REASON);
                connection.parting = Some(Parting::Kick);
            }
            Seen::Leave
                if matches!(player.presence, Presence::Online(_))
                    && connection.parting.is_none() =>
            {
                player.order(connection, false, 0);
                connection.parting = Some(Parting::Leave);
                // Half of the time it is just dropped.
                if let Presence::Online(client) = std::mem::take(&mut player.presence)
                    && self.rng.bool()
                {
                    self.tasks.push(tokio::spawn(client.close()));
                }
            }
            _ => return,
        }
        connection.is_harmed |= match fault {
            // The client acknowledges in the background for as long as its inbox has room.
            Seen::Nap if !player.has_small_inbox => false,
            Seen::Stall | Seen::Nap => {
                connection.held_steps += steps;
                connection.held_steps > HARMLESS_STEPS
            }
            _ => is_harmful,
        };
        self.trace.count(fault, true);
        self.trace.tell(format_args!("#{id} meets {fault:?} ({steps} steps, {directions:?})"));
    }

    pub(crate) fn age_stalls(&mut self) {
        self.connections.iter().for_each(|connection| connection.dialer.next_step());
        self.stalls.retain_mut(|stall| {
            stall.steps_left -= 1;
            if stall.steps_left == 0 {
                stall.path.set_stalled(stall.direction, false);
            }
            stall.steps_left > 0
        });
    }

    pub(crate) fn heal(&mut self) {
        self.trace.tell(format_args!("the faults heal"));
        self.stalls.iter_mut().for_each(|stall| stall.steps_left = 1);
        self.players.iter_mut().for_each(|player| player.nap = 0);
        self.is_faulty = false;
        self.connections.iter().for_each(|connection| connection.dialer.heal());
        // A session that has had garbage in it cannot be mended, only replaced.
        for connection in self.connections.iter().filter(|connection| connection.is_garbled) {
            connection.dialer.path().reset();
            connection.dialer.start_outage(u32::MAX);
        }
    }
}
