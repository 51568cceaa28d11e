//! The server that a game would write for itself: the grid, a channel and a task for each client,
//! and one write of all that a tick has for it.

use super::ADDRESS;
use super::clients::{PATIENCE, Protocol};
use super::turn::{Sent, Server, socket_thread};
use crate::contenders::SessionGrid;
use crate::workload::events::Blast;
use crate::workload::{Scene, World};
use anyhow::Result;
use bytes::{Bytes, BytesMut};
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::mpsc;

const QUEUED_TICKS: usize = 64;
/// Room for several ticks, so that a batch takes the place of those that have been written.
const BATCH_BYTES: usize = 1 << 10;

pub struct PlainServer {
    grid: SessionGrid<2>,
    batches: Vec<BytesMut>,
    queues: Vec<mpsc::Sender<Bytes>>,
    sent: Sent,
    listener: TcpListener,
    port: u16,
    sockets: Runtime,
}

impl PlainServer {
    pub fn new(world: &World) -> Result<Self> {
        let sockets = socket_thread()?;
        let listener = sockets.block_on(TcpListener::bind(ADDRESS))?;
        Ok(Self {
            grid: SessionGrid::new(world, 1.0),
            batches: Vec::new(),
            queues: Vec::new(),
            sent: Sent::default(),
            port: listener.local_addr()?.port(),
            listener,
            sockets,
        })
    }
}

impl Server for PlainServer {
    fn protocol(&self) -> Protocol {
        Protocol::Plain
    }

    fn port(&self) -> u16 {
        self.port
    }

    fn admit(&mut self, clients: usize) -> Result<()> {
        self.sockets.block_on(async {
            for _ in 0..clients {
                let (socket, _) = tokio::time::timeout(PATIENCE, self.listener.accept()).await??;
                socket.set_nodelay(true)?;
                let (queue, batches) = mpsc::channel(QUEUED_TICKS);
                tokio::spawn(forward(batches, socket));
                self.queues.push(queue);
                self.batches.push(BytesMut::with_capacity(BATCH_BYTES));
            }
            Ok(())
        })
    }

    fn tick(&mut self, scene: &Scene, stamp: u64) -> Result<()> {
        self.grid.move_all(&scene.viewpoints);
        for blast in scene.blasts() {
            let event = Blast { stamp, ..*blast }.bytes();
            self.grid.viewers_of(0, blast.at, |viewer| {
                self.batches[viewer.session()].extend_from_slice(&event)
            });
        }
        for (batch, queue) in self.batches.iter_mut().zip(&self.queues) {
            if !batch.is_empty() {
                self.sent.frames += 1;
                self.sent.bytes += batch.len() as u64;
                queue.try_send(batch.split().freeze())?;
            }
        }
        Ok(())
    }

    fn sent(&self) -> Sent {
        self.sent
    }
}

async fn forward(mut batches: mpsc::Receiver<Bytes>, mut socket: TcpStream) -> std::io::Result<()> {
    while let Some(batch) = batches.recv().await {
        socket.write_all(&batch).await?;
    }
    Ok(())
}
