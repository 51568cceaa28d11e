//! renet, on its cheapest channel: a message for each delivery, all sharing their event's bytes.

use super::{Contender, Heard, Recipients, discard};
use crate::workload::TICK_RATE;
use anyhow::Result;
use bytes::Bytes;
use renet::{ChannelConfig, ClientId, ConnectionConfig, RenetClient, RenetServer, SendType};
use std::time::Duration;

const CHANNEL: u8 = 0;

/// The order of the calls to `send_message`.
#[derive(Clone, Copy)]
pub enum Order {
    /// As a game's systems emit them.
    ByEvent,
    /// Sorted by recipient for free, which keeps each connection in the cache.
    ByClient,
}

pub struct Renet<'w> {
    recipients: &'w Recipients,
    order: Order,
    tick: usize,
    server: RenetServer,
    messages: Vec<Bytes>,
}

fn config() -> ConnectionConfig {
    let channel = ChannelConfig {
        channel_id: CHANNEL,
        max_memory_usage_bytes: 1 << 20,
        send_type: SendType::Unreliable,
    };
    ConnectionConfig {
        available_bytes_per_tick: 1 << 20,
        server_channels_config: vec![channel],
        client_channels_config: Vec::new(),
    }
}

impl<'w> Renet<'w> {
    pub fn new(recipients: &'w Recipients, order: Order) -> Self {
        let mut server = RenetServer::new(config());
        (0..recipients.sessions).for_each(|session| server.add_connection(session as ClientId));
        Self { recipients, order, tick: 0, server, messages: Vec::new() }
    }

    fn play(&mut self, mut send: impl FnMut(usize, &[u8])) {
        let scene = self.recipients.scene(self.tick);
        self.tick += 1;
        self.server.update(Duration::from_secs(1) / TICK_RATE.into());
        self.messages.clear();
        self.messages.extend(scene.events.iter().map(|event| Bytes::copy_from_slice(event)));
        if let Order::ByEvent = self.order {
            for (message, sessions) in self.messages.iter().zip(scene.by_event.iter()) {
                for &session in sessions {
                    self.server.send_message(session.into(), CHANNEL, message.clone());
                }
            }
        }
        for (session, events) in scene.by_session.iter().enumerate() {
            if let Order::ByClient = self.order {
                for &event in events {
                    self.server.send_message(
                        session as ClientId,
                        CHANNEL,
                        self.messages[event as usize].clone(),
                    );
                }
            }
            for packet in
                self.server.get_packets_to_send(session as ClientId).expect("a connected client")
            {
                send(session, &packet);
            }
        }
    }
}

impl Contender for Renet<'_> {
    fn tick(&mut self) {
        self.play(|_, packet| discard(packet));
    }

    fn tick_and_listen(&mut self) -> Result<Heard> {
        let mut heard: Heard = vec![Vec::new(); self.recipients.sessions];
        self.play(|session, packet| {
            let mut client = RenetClient::new(config());
            client.set_connected();
            client.process_packet(packet);
            while let Some(message) = client.receive_message(CHANNEL) {
                heard[session].extend_from_slice(&message);
            }
        });
        Ok(heard)
    }
}
