//! The hub with its TCP link and its async client, all at their defaults.

use super::{ADDRESS, Meter, Server, Stage};
use crate::workload::events::Events;
use crate::workload::{Scene, TICK_RATE, VIEW_RADIUS, World};
use anyhow::Result;
use std::sync::Arc;
use subs_runtime::prelude::*;

pub struct HubServer {
    hub: Hub<Events>,
    sessions: Vec<SessionId>,
}

impl Server for HubServer {
    fn start(world: &World, stage: &Stage) -> Result<Self> {
        let hub = Hub::<Events>::new(Config::default().tick_rate(TICK_RATE))?;
        let listener = stage.server.block_on(subs_runtime::tcp::listen(ADDRESS, hub.acceptor()))?;
        let mut sessions: Vec<SessionId> = Vec::new();
        for _ in 0..world.sessions() {
            let client =
                stage.clients.block_on(Client::builder().connect_tcp(listener.local_addr()))?;
            sessions.push(client.session());
            stage.clients.spawn(listen(client, Arc::clone(&stage.meter)));
        }
        Ok(Self { hub, sessions })
    }

    fn tick(&mut self, scene: &Scene, meter: &Meter) {
        while self.hub.next_input().is_some() {}
        for (&session, &at) in self.sessions.iter().zip(&scene.viewpoints) {
            self.hub.set_interest(session, Interest::around(at, VIEW_RADIUS));
        }
        scene.blasts().for_each(|blast| self.hub.emit(&meter.stamped(blast)));
        self.hub.tick();
    }
}

async fn listen(mut client: Client<Events>, meter: Arc<Meter>) {
    while let Ok(incoming) = client.recv().await {
        if let Incoming::Event { event: Events::Blast(blast), .. } = incoming {
            meter.decoded(&blast);
        }
    }
    meter.disconnected();
}
