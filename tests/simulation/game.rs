//! The server's game loop, with a model of who should hear what.

use std::io::Write;

use fastrand::Rng;
use subs_runtime::Request;
use subs_runtime::prelude::*;

use crate::connection::{Connection, Parting};
use crate::creatures::Creatures;
use crate::events::{
    Ask, Blast, Chatter, Commands, Events, MAX_PADDING, Motion, Notice, Parcel, padding,
};
use crate::trace::Trace;

/// What is remembered of an event. Its serial number is its position in [`Game::emitted`].
pub(crate) struct Emitted {
    pub tick: u64,
    pub padding: usize,
    pub is_reliable: bool,
    /// Whether it ends a request.
    pub is_answer: bool,
}

#[derive(Clone, Copy)]
enum Audience {
    All,
    Near([f32; 2]),
    Only(usize),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Load {
    /// Every tick fits in one frame.
    Light,
    /// Now and then a tick takes several frames.
    Bursty,
    /// As `Light`, but no entity and no interest changes.
    Still,
}

pub(crate) struct Game {
    /// A session's `Auth` is the id of its connection.
    pub hub: Hub<Events, Commands, usize>,
    pub emitted: Vec<Emitted>,
    creatures: Creatures,
    rng: Rng,
    trace: Trace,
    sends_state: bool,
    /// This tick's ordered events.
    fresh: Vec<(u32, Audience)>,
    /// Requests that it has yet to end, and their connections.
    asks: Vec<(usize, Request<Ask>)>,
}

impl Game {
    pub(crate) fn new(config: Config, mut rng: Rng, trace: Trace) -> Self {
        Self {
            hub: Hub::new(config).unwrap(),
            emitted: Vec::new(),
            sends_state: rng.u8(..3) == 0,
            fresh: Vec::new(),
            asks: Vec::new(),
            creatures: Creatures::new(rng.fork()),
            rng,
            trace,
        }
    }

    pub(crate) fn take_inputs(&mut self, connections: &mut [Connection]) {
        let holder = |connections: &[Connection], session| {
            let is_holder = |connection: &Connection| connection.present() == Some(session);
            connections
                .iter()
                .position(is_holder)
                .unwrap_or_else(|| panic!("input from absent {session:?}"))
        };
        while let Some(input) = self.hub.next_input() {
            match input {
                Input::Joined { session, auth: id, .. } => {
                    self.trace.tell(format_args!("#{id} joined as {session}"));
                    assert!(
                        connections.iter().all(|other| other.session != Some(session)),
                        "{session:?} is used again"
                    );
                    connections[id].on_joined(session, self.hub.current_tick());
                }
                Input::Command { session, command: Commands::Order(order), .. } => {
                    let id = holder(connections, session);
                    self.trace.observe((id, "order", order.serial));
                    connections[id].on_order(&order);
                    if order.wants_answer {
                        self.send_parcel(&connections[id], true, 0);
                    }
                }
                Input::Command { session, command: Commands::Ask(ask), .. } => {
                    let id = holder(connections, session);
                    connections[id].on_command(ask.0);
                    self.asks.push((id, ask));
                }
                Input::Command { session, command: Commands::Steer(steer), .. } => {
                    connections[holder(connections, session)].on_steer(steer.0);
                }
                Input::Detached { session, code, .. } => {
                    let id = holder(connections, session);
                    self.trace.tell(format_args!("#{id} is detached: {code}"));
                    connections[id].on_detached(code);
                }
                Input::Reattached { session, auth: id, .. } => {
                    self.trace.tell(format_args!("#{id} has returned"));
                    assert_eq!(id, holder(connections, session));
                    connections[id].on_reattached();
                }
                Input::Left { session, code, cause, reason, stats, .. } => {
                    let id = holder(connections, session);
                    self.trace.tell(format_args!("#{id} left: {code} {cause:?} {reason:?}"));
                    connections[id].left = Some((code, cause, reason, stats));
                }
                other => panic!("unexpected {other:?}"),
            }
        }
    }

    pub(crate) fn tick(&mut self, connections: &mut [Connection], load: Load) {
        self.take_inputs(connections);
        let is_burst = load == Load::Bursty && self.rng.u8(..30) == 0;
        for _ in 0..self.rng.usize(..if is_burst { 80 } else { 6 }) {
            self.emit_any(connections, if is_burst { MAX_PADDING } else { 20 });
        }
        self.answer_some(connections);
        if load != Load::Still {
            self.creatures.change(&mut self.hub, connections);
        }
        for connection in connections.iter_mut().filter(|_| load != Load::Still) {
            // After the events, since it is the state at the end of the tick that counts. A stale
            // session's id is tried too: it must not touch the newcomer in its slot.
            if let Some(session) = connection.session
                && self.rng.u8(..8) == 0
            {
                let (point, radius) = (self.point(), f32::from(self.rng.u8(..60)));
                self.hub.set_interest(session, Interest::around(point, radius));
                connection.viewpoint = Some((point, radius));
            }
        }
        if self.sends_state {
            self.hub.tick_with_state(|_, block| {
                block.write_all(&block.last_frame().unwrap_or(u64::MAX).to_le_bytes()).unwrap();
            });
        } else {
            self.hub.tick();
        }
        self.check_tick(connections);
    }

    /// Replies to some requests, drops a few, and keeps the rest for later ticks.
    fn answer_some(&mut self, connections: &mut [Connection]) {
        for (id, ask) in std::mem::take(&mut self.asks) {
            let choice @ 0..5 = self.rng.u8(..8) else {
                self.asks.push((id, ask));
                continue;
            };
            // Garbage can spell a request that awaits no answer.
            if connections[id].is_garbled {
                continue;
            }
            let serial = self.record(Some(Audience::Only(id)), 0, true);
            self.emitted[serial as usize].is_answer = true;
            connections[id].requests.answers.insert(ask.0, (serial, choice > 0));
            if choice > 0 {
                ask.reply(&serial);
            }
        }
    }

    /// Emits some last events, and shuts the hub down.
    pub(crate) fn shut_down(&mut self, connections: &mut [Connection]) -> subs_runtime::Shutdown {
        self.take_inputs(connections);
        for _ in 0..self.rng.usize(..20) {
            self.emit_any(connections, MAX_PADDING);
        }
        for connection in connections.iter_mut().filter(|connection| connection.present().is_some())
        {
            connection.parting.get_or_insert(Parting::Shutdown);
        }
        let shutdown = self.hub.shutdown();
        self.check_tick(connections);
        shutdown
    }

    /// Whether the client holds what it should, and the hub knows that.
    pub(crate) fn has_converged(&self, connection: &Connection) -> bool {
        connection.replica.is_like(&self.creatures.view(&self.hub, connection))
            && self.creatures.ids().all(|entity| {
                let net_id = EntityId::new(self.hub.net_id(entity).unwrap().get());
                self.hub.holds(connection.session.unwrap(), entity)
                    == connection.replica.holds(net_id)
            })
    }

    fn check_tick(&mut self, connections: &mut [Connection]) {
        for connection in connections {
            let Some(session) = connection.present() else {
                continue;
            };
            let hears = |audience: Audience| match audience {
                Audience::All => true,
                Audience::Only(id) => id == connection.id,
                Audience::Near([x, y]) => {
                    (connection.viewpoint).is_some_and(|([eye_x, eye_y], radius)| {
                        (x - eye_x) * (x - eye_x) + (y - eye_y) * (y - eye_y) <= radius * radius
                    })
                }
            };
            let heard: Vec<u32> =
                self.fresh.iter().filter(|event| hears(event.1)).map(|event| event.0).collect();
            let view = self.creatures.view(&self.hub, connection);
            connection.replica.expect(self.hub.current_tick() - 1, view);
            connection.on_tick(&heard, &self.hub.session_stats(session).unwrap());
        }
        self.fresh.clear();
    }

    fn point(&mut self) -> [f32; 2] {
        [(); 2].map(|()| f32::from(self.rng.i8(-30..=30)))
    }

    /// Gives the next serial number. A snapshot, being outside the order, has no `audience`.
    fn record(&mut self, audience: Option<Audience>, padding: usize, is_reliable: bool) -> u32 {
        let serial = self.emitted.len() as u32;
        self.emitted.push(Emitted {
            tick: self.hub.current_tick(),
            padding,
            is_reliable,
            is_answer: false,
        });
        self.fresh.extend(audience.map(|audience| (serial, audience)));
        serial
    }

    fn emit_any(&mut self, connections: &[Connection], max_padding: usize) {
        let len = self.rng.usize(..=max_padding);
        match self.rng.u8(..10) {
            0..4 => {
                let at = self.point();
                let serial = self.record(Some(Audience::Near(at)), 0, false);
                self.hub.emit(&Blast { serial, at });
            }
            4..6 => {
                let serial = self.record(Some(Audience::All), len, false);
                self.hub.emit(&Chatter { serial, padding: padding(serial, len) });
            }
            6 => {
                let serial = self.record(Some(Audience::All), 0, true);
                self.hub.emit(&Notice { serial });
            }
            7 => {
                let addressee = &connections[self.rng.usize(..connections.len())];
                self.send_parcel(addressee, false, len.min(20));
            }
            _ => {
                let len = self.rng.usize(..=60);
                let serial = self.record(None, len, false);
                self.hub.emit(&Motion { serial, padding: padding(serial, len) });
            }
        }
    }

    pub(crate) fn send_parcel(&mut self, addressee: &Connection, is_answer: bool, len: usize) {
        if let Some(session) = addressee.session {
            let serial = self.record(Some(Audience::Only(addressee.id)), len, true);
            self.hub.emit_to(session, &Parcel { serial, is_answer, padding: padding(serial, len) });
        }
    }
}
