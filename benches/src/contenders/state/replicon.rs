//! bevy_replicon with no backend, told who sees what by the baseline.
//!
//! Each session is a client app, which acknowledges as a real one would. Only the server is timed.

use super::{News, Told};
use crate::timing;
use crate::workload::states::StateWorld;
use anyhow::ensure;
use bevy::ecs::entity::EntityHashMap;
use bevy::{prelude::*, state::app::StatesPlugin};
use bevy_replicon::prelude::*;
use bevy_replicon::server::visibility::{
    client_visibility::ClientVisibility, filters_mask::FilterBit, registry::FilterRegistry,
};
use bevy_replicon::shared::replication::registry::ReplicationRegistry;
use bevy_replicon::shared::server_entity_map::ServerEntityMap;
use bytes::Bytes;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Component, Serialize, Deserialize)]
struct Body([f32; 3]);

pub struct Replicon<'w> {
    world: &'w StateWorld,
    tick: usize,
    server: App,
    in_view: FilterBit,
    entities: Vec<Entity>,
    clients: Vec<Client>,
    sessions: EntityHashMap<usize>,
    sent: Vec<(Entity, usize, Bytes)>,
}

struct Client {
    /// On the server.
    entity: Entity,
    app: App,
    /// What the baseline says that it has.
    expected: BTreeMap<u32, Vec<u8>>,
}

fn app() -> App {
    let replicon = RepliconPlugins
        .set(RepliconSharedPlugin { auth_method: AuthMethod::None })
        .set(ServerPlugin::new(PostUpdate));
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, StatesPlugin, replicon)).replicate::<Body>().finish();
    app
}

impl<'w> Replicon<'w> {
    pub fn new(world: &'w StateWorld) -> Self {
        let mut server = app();
        let in_view = server.world_mut().resource_scope(|ecs, mut filters: Mut<FilterRegistry>| {
            ecs.resource_scope(|ecs, mut registry: Mut<ReplicationRegistry>| {
                filters.register_scope::<Entity>(ecs, &mut registry, ScopeLifetime::WhileVisible)
            })
        });
        server.world_mut().resource_mut::<NextState<ServerState>>().set(ServerState::Running);
        let connect = |_| {
            let mut app = app();
            app.world_mut().resource_mut::<NextState<ClientState>>().set(ClientState::Connected);
            app.update();
            let entity = server.world_mut().spawn(ConnectedClient { max_size: 1200 }).id();
            Client { entity, app, expected: BTreeMap::new() }
        };
        let clients: Vec<Client> = (0..world.sessions()).map(connect).collect();
        server.update();

        let ecs = server.world_mut();
        let entities: Vec<Entity> =
            world.start.iter().map(|&at| ecs.spawn((Replicated, Body(at))).id()).collect();
        for mut visibility in ecs.query::<&mut ClientVisibility>().iter_mut(ecs) {
            entities.iter().for_each(|&entity| visibility.set(entity, in_view, false));
        }
        let sessions = clients.iter().map(|client| client.entity).zip(0..).collect();
        Self { world, tick: 0, server, in_view, entities, clients, sessions, sent: Vec::new() }
    }

    /// Plays the tick in which the baseline `told` this. Gives the server's seconds and bytes, and
    /// fails unless every client then has what the baseline's would.
    pub fn play(&mut self, told: Told) -> anyhow::Result<(f64, usize)> {
        let crossing = |news: &News| match *news {
            News::Entered(entity, _) => Some((self.entities[entity as usize], true)),
            News::Exited(entity) => Some((self.entities[entity as usize], false)),
            News::Changed(..) => None,
        };
        let crossings: Vec<Vec<(Entity, bool)>> =
            told.iter().map(|news| news.iter().filter_map(crossing).collect()).collect();
        let seconds = timing::seconds(|| self.serve(&crossings));
        let bytes = self.sent.iter().map(|(_, _, message)| message.len()).sum();

        for (client, channel, message) in self.sent.drain(..) {
            let ecs = self.clients[self.sessions[&client]].app.world_mut();
            ecs.resource_mut::<ClientMessages>().insert_received(channel, message);
        }
        let mut inbox = self.server.world_mut().resource_mut::<ServerMessages>();
        for (session, (client, news)) in self.clients.iter_mut().zip(told).enumerate() {
            client.app.update();
            for (channel, message) in
                client.app.world_mut().resource_mut::<ClientMessages>().drain_sent()
            {
                inbox.insert_received(client.entity, channel, message);
            }
            ensure!(
                client.agrees(news, &self.entities),
                "session {session}: bevy_replicon and the baseline differ"
            );
        }
        Ok((seconds, bytes))
    }

    fn serve(&mut self, crossings: &[Vec<(Entity, bool)>]) {
        let ecs = self.server.world_mut();
        for &(entity, at) in &self.world.changes(self.tick).moves {
            ecs.get_mut::<Body>(self.entities[entity as usize]).expect("a body").0 = at;
        }
        self.tick += 1;
        for (client, crossings) in self.clients.iter().zip(crossings) {
            let mut visibility = ecs.get_mut::<ClientVisibility>(client.entity).expect("a client");
            crossings.iter().for_each(|&(entity, seen)| visibility.set(entity, self.in_view, seen));
        }
        self.server.update();
        self.sent.extend(self.server.world_mut().resource_mut::<ServerMessages>().drain_sent());
    }
}

impl Client {
    fn agrees(&mut self, news: Vec<News>, entities: &[Entity]) -> bool {
        for news in news {
            match news {
                News::Entered(entity, (_, at)) | News::Changed(entity, (_, at)) => {
                    self.expected.insert(entity, at)
                }
                News::Exited(entity) => self.expected.remove(&entity),
            };
        }
        let ecs = self.app.world();
        let held = ecs.resource::<ServerEntityMap>().to_client();
        held.len() == self.expected.len()
            && self.expected.iter().all(|(&entity, at)| {
                let body =
                    held.get(&entities[entity as usize]).and_then(|&own| ecs.get::<Body>(own));
                body.is_some_and(|body| bytemuck::bytes_of(&body.0) == at)
            })
    }
}
