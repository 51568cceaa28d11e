//! The least that a server can do: one thread that writes a frame to each socket in each tick.

use super::ADDRESS;
use super::clients::{PATIENCE, Protocol};
use super::turn::{Sent, Server};
use crate::workload::Scene;
use crate::workload::events::Blast;
use anyhow::Result;
use std::io::Write;
use std::net::{TcpListener, TcpStream};

pub struct BareWrites {
    listener: TcpListener,
    port: u16,
    sockets: Vec<TcpStream>,
    frame: Vec<u8>,
    frames: u64,
    is_answered: bool,
}

impl BareWrites {
    pub fn new(frame_bytes: usize, is_answered: bool) -> Result<Self> {
        let listener = TcpListener::bind(ADDRESS)?;
        let port = listener.local_addr()?.port();
        Ok(Self {
            listener,
            port,
            sockets: Vec::new(),
            frame: vec![0; frame_bytes],
            frames: 0,
            is_answered,
        })
    }
}

impl Server for BareWrites {
    fn protocol(&self) -> Protocol {
        Protocol::Bare { frame_bytes: self.frame.len(), is_answered: self.is_answered }
    }

    fn port(&self) -> u16 {
        self.port
    }

    /// It uses tokio only to bound the wait.
    #[tokio::main(flavor = "current_thread")]
    async fn admit(&mut self, clients: usize) -> Result<()> {
        self.listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(self.listener.try_clone()?)?;
        for _ in 0..clients {
            let socket = tokio::time::timeout(PATIENCE, listener.accept()).await??.0.into_std()?;
            socket.set_nonblocking(false)?;
            socket.set_nodelay(true)?;
            self.sockets.push(socket);
        }
        Ok(())
    }

    fn tick(&mut self, scene: &Scene, stamp: u64) -> Result<()> {
        if let Some(blast) = scene.blasts().next() {
            let event = Blast { stamp, ..*blast }.bytes();
            self.frame[..event.len()].copy_from_slice(&event);
            self.sockets.iter_mut().try_for_each(|socket| socket.write_all(&self.frame))?;
            self.frames += self.sockets.len() as u64;
        }
        Ok(())
    }

    fn sent(&self) -> Sent {
        Sent { frames: self.frames, bytes: self.frames * self.frame.len() as u64 }
    }
}
