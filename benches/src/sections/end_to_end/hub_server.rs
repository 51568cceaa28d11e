//! The hub on one of its links, all at their defaults.

use super::ADDRESS;
use super::clients::{PATIENCE, Protocol};
use super::turn::{Sent, Server, socket_thread};
use crate::workload::events::{Blast, Events};
use crate::workload::{Scene, TICK_RATE, VIEW_RADIUS};
use anyhow::{Result, bail, ensure};
use std::time::{Duration, Instant};
use subs_runtime::link::Listener;
use subs_runtime::prelude::*;
use subs_runtime::{Origins, tcp, websocket};
use tokio::runtime::Runtime;

pub struct HubServer {
    hub: Hub<Events>,
    sessions: Vec<SessionId>,
    protocol: Protocol,
    listener: Listener,
    sockets: Runtime,
    /// How many times a session has reattached.
    pub returns: usize,
}

impl HubServer {
    pub fn new(protocol: Protocol) -> Result<Self> {
        Self::with_window(protocol, Duration::ZERO)
    }

    pub fn with_window(protocol: Protocol, window: Duration) -> Result<Self> {
        let config = Config::default().tick_rate(TICK_RATE).reattach_window(window);
        let (hub, sockets) = (Hub::new(config)?, socket_thread()?);
        let listener = match protocol {
            Protocol::WebSocket => {
                sockets.block_on(websocket::listen(ADDRESS, hub.acceptor(), Origins::default()))?
            }
            _ => sockets.block_on(tcp::listen(ADDRESS, hub.acceptor()))?,
        };
        Ok(Self { hub, sessions: Vec::new(), protocol, listener, sockets, returns: 0 })
    }

    /// Drops every socket, and listens for TCP on the same port again.
    pub fn cut_all(&mut self) -> Result<()> {
        self.sockets = socket_thread()?;
        let listening = tcp::listen(self.listener.local_addr(), self.hub.acceptor());
        self.listener = self.sockets.block_on(listening)?;
        Ok(())
    }

    pub fn replay_bytes(&self) -> usize {
        self.hub.stats().replay_bytes
    }

    fn take_inputs(&mut self) -> Result<()> {
        while let Some(input) = self.hub.next_input() {
            match input {
                Input::Joined { session, .. } => self.sessions.push(session),
                Input::Reattached { .. } => self.returns += 1,
                Input::Left { code, .. } => bail!("a client left with {code}"),
                _ => {}
            }
        }
        Ok(())
    }
}

impl Server for HubServer {
    fn protocol(&self) -> Protocol {
        self.protocol
    }

    fn port(&self) -> u16 {
        self.listener.local_addr().port()
    }

    fn admit(&mut self, clients: usize) -> Result<()> {
        let start = Instant::now();
        while self.sessions.len() < clients {
            ensure!(start.elapsed() < PATIENCE, "only {} clients joined", self.sessions.len());
            std::thread::sleep(Duration::from_millis(5));
            self.take_inputs()?;
        }
        Ok(())
    }

    fn tick(&mut self, scene: &Scene, stamp: u64) -> Result<()> {
        self.take_inputs()?;
        for (&session, &at) in self.sessions.iter().zip(&scene.viewpoints) {
            self.hub.set_interest(session, Interest::around(at, VIEW_RADIUS));
        }
        scene.blasts().for_each(|blast| self.hub.emit(&Blast { stamp, ..*blast }));
        self.hub.tick();
        Ok(())
    }

    fn sent(&self) -> Sent {
        let traffic = self.hub.stats().traffic;
        // A WebSocket frame of over 125 bytes has two more, which few of these are.
        let framing = if matches!(self.protocol, Protocol::WebSocket) { 2 } else { 4 };
        Sent { frames: traffic.frames, bytes: traffic.bytes + framing * traffic.frames }
    }
}
