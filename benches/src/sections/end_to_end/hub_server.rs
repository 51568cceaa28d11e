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
    _sockets: Runtime,
}

impl HubServer {
    pub fn new(protocol: Protocol) -> Result<Self> {
        let (hub, sockets) = (Hub::new(Config::default().tick_rate(TICK_RATE))?, socket_thread()?);
        let listener = match protocol {
            Protocol::WebSocket => {
                sockets.block_on(websocket::listen(ADDRESS, hub.acceptor(), Origins::default()))?
            }
            _ => sockets.block_on(tcp::listen(ADDRESS, hub.acceptor()))?,
        };
        Ok(Self { hub, sessions: Vec::new(), protocol, listener, _sockets: sockets })
    }

    fn take_inputs(&mut self) -> Result<()> {
        while let Some(input) = self.hub.next_input() {
            match input {
                Input::Joined { session, .. } => self.sessions.push(session),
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
