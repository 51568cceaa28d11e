//! bevy_replicon with no backend: independent messages, which skip its replication buffer, and a
//! serializer that only copies.

use super::{Plain, Recipients};
use crate::workload::events::BlastBytes;
use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_replicon::prelude::*;
use bevy_replicon::shared::message::ctx::{ClientReceiveCtx, ServerSendCtx};
use bytes::Bytes;

#[derive(Message)]
struct Encoded(BlastBytes);

pub struct Replicon<'w> {
    recipients: &'w Recipients,
    tick: usize,
    app: App,
    clients: Vec<Entity>,
    /// By entity index.
    sessions: Vec<usize>,
}

fn serialize(_: &mut ServerSendCtx, message: &Encoded, out: &mut Vec<u8>) -> Result<()> {
    out.extend_from_slice(&message.0);
    Ok(())
}

fn deserialize(_: &mut ClientReceiveCtx, bytes: &mut Bytes) -> Result<Encoded> {
    Ok(Encoded(bytes[..].try_into()?))
}

impl<'w> Replicon<'w> {
    pub fn new(recipients: &'w Recipients) -> Self {
        let replicon = RepliconPlugins
            .set(RepliconSharedPlugin { auth_method: AuthMethod::None })
            // There is no state to replicate, so its replication tick never runs.
            .set(ServerPlugin { tick_schedule: None, ..default() });
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, StatesPlugin, replicon))
            .add_server_message_with(Channel::Ordered, serialize, deserialize)
            .make_message_independent::<Encoded>()
            .finish();
        let world = app.world_mut();
        world.resource_mut::<NextState<ServerState>>().set(ServerState::Running);
        let clients: Vec<Entity> = (0..recipients.sessions)
            .map(|_| world.spawn(ConnectedClient { max_size: 1200 }).id())
            .collect();
        app.update();
        app.world_mut().resource_mut::<ServerMessages>().drain_sent().for_each(drop);

        let mut sessions: Vec<usize> = Vec::new();
        for (session, client) in clients.iter().enumerate() {
            let index = client.index_u32() as usize;
            sessions.resize(sessions.len().max(index + 1), 0);
            sessions[index] = session;
        }
        Self { recipients, tick: 0, app, clients, sessions }
    }
}

impl Plain for Replicon<'_> {
    fn sessions(&self) -> usize {
        self.clients.len()
    }

    fn play(&mut self, mut send: impl FnMut(usize, &[u8])) {
        let scene = self.recipients.scene(self.tick);
        self.tick += 1;
        let mut outbox = self.app.world_mut().resource_mut::<Messages<ToClients<Encoded>>>();
        for (&event, sessions) in scene.events.iter().zip(scene.by_event.iter()) {
            outbox.write_batch(sessions.iter().map(|&session| ToClients {
                targets: SendTargets::Single(self.clients[session as usize].into()),
                message: Encoded(event),
            }));
        }
        self.app.update();
        for (client, _, message) in
            self.app.world_mut().resource_mut::<ServerMessages>().drain_sent()
        {
            send(self.sessions[client.index_u32() as usize], &message);
        }
    }
}
