//! The server a game starts with: the grid, a channel and a task for each client, and a write for
//! each delivery.

use super::{ADDRESS, Meter, Server, Stage};
use crate::contenders::SessionGrid;
use crate::workload::events::{Blast, BlastBytes};
use crate::workload::{Scene, World};
use anyhow::Result;
use std::sync::Arc;
use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;

/// About eight ticks of the heavier load, which is how long the hub keeps an event.
const QUEUE: usize = 64;

pub struct PlainServer {
    grid: SessionGrid<2>,
    queues: Vec<mpsc::Sender<BlastBytes>>,
}

impl Server for PlainServer {
    fn start(world: &World, stage: &Stage) -> Result<Self> {
        let listener = stage.server.block_on(TcpListener::bind(ADDRESS))?;
        let mut queues: Vec<mpsc::Sender<BlastBytes>> = Vec::new();
        for _ in 0..world.sessions() {
            let client = stage.clients.block_on(TcpStream::connect(listener.local_addr()?))?;
            stage.clients.spawn(listen(client, Arc::clone(&stage.meter)));
            let (socket, _) = stage.server.block_on(listener.accept())?;
            socket.set_nodelay(true)?;
            let (queue, messages) = mpsc::channel(QUEUE);
            stage.server.spawn(forward(messages, socket));
            queues.push(queue);
        }
        Ok(Self { grid: SessionGrid::new(world, 1.0), queues })
    }

    fn tick(&mut self, scene: &Scene, meter: &Meter) {
        self.grid.move_all(&scene.viewpoints);
        for blast in scene.blasts() {
            let message = meter.stamped(blast).bytes();
            // A full queue drops the message, which shows as fewer decoded than due.
            self.grid.viewers_of(0, blast.at, |viewer| {
                _ = self.queues[viewer.session()].try_send(message)
            });
        }
    }
}

async fn forward(
    mut messages: mpsc::Receiver<BlastBytes>,
    mut socket: TcpStream,
) -> std::io::Result<()> {
    while let Some(message) = messages.recv().await {
        socket.write_all(&message).await?;
    }
    Ok(())
}

async fn listen(socket: TcpStream, meter: Arc<Meter>) {
    let (mut socket, mut message) = (BufReader::new(socket), BlastBytes::default());
    while socket.read_exact(&mut message).await.is_ok() {
        meter.decoded(&Blast::from_bytes(message));
    }
    meter.disconnected();
}
