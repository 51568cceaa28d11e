//! The hub, through its public API, with sessions that have no socket.

use super::{News, Told};
use crate::contenders::discard;
use crate::workload::TICK_RATE;
use crate::workload::states::{Body, Health, Look, Purse, StateWorld, States};
use anyhow::Result;
use std::time::Duration;
use subs_runtime::prelude::*;
use subs_runtime::{ClientCore, Port};

pub struct Subs<'w> {
    world: &'w StateWorld,
    tick: usize,
    hub: Hub<States>,
    ports: Vec<Port>,
}

/// Counting from 1 makes an id equal to its net id.
fn entity(index: u32) -> EntityId {
    EntityId::new(u64::from(index) + 1)
}

fn index(entity: EntityId) -> u32 {
    entity.get() as u32 - 1
}

fn value(state: States) -> (u8, Vec<u8>) {
    match state {
        States::Body(Body { at }) => (0, bytemuck::bytes_of(&at).to_vec()),
        States::Health(Health(health)) => (1, health.to_ne_bytes().to_vec()),
        States::Look(Look(look)) => (2, look.to_ne_bytes().to_vec()),
        States::Purse(Purse(gold)) => (3, gold.to_ne_bytes().to_vec()),
    }
}

impl<'w> Subs<'w> {
    pub fn new(world: &'w StateWorld) -> Result<Self> {
        Self::with_config(world, Config::default())
    }

    pub fn with_config(world: &'w StateWorld, mut config: Config) -> Result<Self> {
        if let Some(bytes) = world.max_state_bytes {
            config = config.max_state_bytes(bytes).max_frame_bytes(4 * bytes);
        }
        let mut hub =
            Hub::<States>::new(config.max_sessions(world.sessions()).tick_rate(TICK_RATE))?;
        let acceptor = hub.acceptor();
        let ports: Vec<Port> =
            world.radii.iter().map(|_| acceptor.open(())).collect::<Result<_, _>>()?;
        while hub.next_input().is_some() {}

        for (index, &at) in (0..).zip(&world.start) {
            hub.set(entity(index), &Body { at });
            if world.has_four_types {
                hub.set(entity(index), &Health(0));
                hub.set(entity(index), &Look(index.into()));
            }
        }
        for ((index, port), &radius) in (0..).zip(&ports).zip(&world.radii) {
            hub.set_owner(entity(index), port.session());
            hub.set_interest(port.session(), Interest::follow(entity(index), radius));
            if world.has_four_types {
                hub.set(entity(index), &Purse(0));
            }
        }
        Ok(Self { world, tick: 0, hub, ports })
    }

    /// Plays the next tick, and lends each finished frame to `send`.
    pub fn play(&mut self, mut send: impl FnMut(usize, &[u8])) {
        let (changes, hub) = (self.world.changes(self.tick), &mut self.hub);
        changes.moves.iter().for_each(|&(index, at)| hub.set(entity(index), &Body { at }));
        changes.healths.iter().for_each(|&(index, left)| hub.set(entity(index), &Health(left)));
        changes.purses.iter().for_each(|&(index, gold)| hub.set(entity(index), &Purse(gold)));
        hub.tick();
        for (session, port) in self.ports.iter_mut().enumerate() {
            if !self.world.is_stalled(session, self.tick) {
                port.consume_frame(|frame| send(session, frame));
            }
        }
        self.tick += 1;
    }

    pub fn tick(&mut self) {
        self.play(|_, frame| discard(frame));
    }

    /// Plays the next tick, and gives each session's frame as it would go to the link.
    pub fn frames(&mut self) -> Vec<Vec<u8>> {
        let mut frames: Vec<Vec<u8>> = vec![Vec::new(); self.ports.len()];
        self.play(|session, frame| frames[session] = frame.to_vec());
        frames
    }

    /// How many entities the sessions hold, together.
    pub fn held(&self) -> u64 {
        let traffic = self.hub.stats().traffic;
        traffic.entries - traffic.exits
    }

    /// A client for each session, to listen from the first tick on.
    pub fn clients(&self) -> Vec<ClientCore<States>> {
        let client = |port: &Port| {
            let mut client: ClientCore<States> = Client::builder().into_core();
            client.receive(&port.welcome(), Duration::ZERO);
            client
        };
        self.ports.iter().map(client).collect()
    }

    pub fn tick_and_listen(&mut self, clients: &mut [ClientCore<States>]) -> Result<Told> {
        let listen = |(frame, client): (Vec<u8>, &mut ClientCore<States>)| {
            let mut news: Vec<News> = Vec::new();
            if !frame.is_empty() {
                client.receive(&frame, Duration::ZERO);
            }
            while let Some(incoming) = client.next_incoming()? {
                match incoming {
                    Incoming::Entered { entity, states, .. } => news.extend(
                        states.into_iter().map(|state| News::Entered(index(entity), value(state))),
                    ),
                    Incoming::Changed { entity, state, .. } => {
                        news.push(News::Changed(index(entity), value(state)))
                    }
                    Incoming::Exited { entity, .. } => news.push(News::Exited(index(entity))),
                    _ => {}
                }
            }
            news.sort_unstable();
            Ok(news)
        };
        self.frames().into_iter().zip(clients).map(listen).collect()
    }
}
