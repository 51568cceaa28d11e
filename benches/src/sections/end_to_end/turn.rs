//! One turn of one server: its clients connect, it ticks, and they must decode all that was due.

use super::clients::{self, Clients, Heard, Protocol, UNCOUNTED};
use crate::contenders::Recipients;
use crate::workload::{Scene, TICK_RATE, World, uniform};
use anyhow::{Result, ensure};
use cpu_time::ProcessTime;
use std::time::{Duration, Instant};
use tokio::runtime::Runtime;

const SIDE: f32 = 2048.0;
/// Enough for TCP to stop acknowledging each segment at once, as it does for the first 16.
const WARM_UP_TICKS: usize = 20;

pub trait Server {
    fn protocol(&self) -> Protocol;

    fn port(&self) -> u16;

    /// Returns when that many clients have connected.
    fn admit(&mut self, clients: usize) -> Result<()>;

    /// Gives each event `stamp`.
    fn tick(&mut self, scene: &Scene, stamp: u64) -> Result<()>;

    fn sent(&self) -> Sent;
}

#[derive(Clone, Copy, Default)]
pub struct Sent {
    pub frames: u64,
    /// With the link's framing.
    pub bytes: u64,
}

/// One thread for a server's sockets. The tick has the main thread.
pub fn socket_thread() -> std::io::Result<Runtime> {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()
}

pub struct Load {
    pub world: World,
    recipients: Recipients,
    /// Whole seconds, so that each connection's ping counts as often as it is due.
    seconds: usize,
}

/// What happened after the warm-up.
pub struct Turn {
    pub seconds: f64,
    /// Seconds of the server's whole process, in the kernel too.
    pub cpu: f64,
    pub sent: Sent,
    pub clients: Heard,
}

impl Turn {
    pub fn cpu_a_frame(&self) -> f64 {
        self.cpu / self.sent.frames as f64
    }

    pub fn frame_bytes(&self) -> usize {
        (self.sent.bytes as f64 / self.sent.frames as f64).round() as usize
    }
}

impl Load {
    pub fn new(clients: usize, events: usize) -> Self {
        let world = uniform(clients, events, SIDE);
        Self { recipients: Recipients::new(&world), world, seconds: 1 }
    }

    pub fn lasting(self, seconds: usize) -> Self {
        Self { seconds, ..self }
    }

    pub fn play(&self, mut server: impl Server) -> Result<Turn> {
        let mut clients = Clients::spawn(server.protocol(), server.port(), self.world.sessions())?;
        server.admit(self.world.sessions())?;
        clients.wait_until_connected()?;

        let start = Instant::now();
        let wait_for = |tick: usize| {
            let due = Duration::from_secs(tick as u64) / TICK_RATE.into();
            std::thread::sleep(due.saturating_sub(start.elapsed()));
        };
        for tick in 0..WARM_UP_TICKS {
            server.tick(self.world.scene(tick), UNCOUNTED)?;
            wait_for(tick + 1);
        }
        let counted = WARM_UP_TICKS..WARM_UP_TICKS + self.seconds * usize::from(TICK_RATE);
        clients.start_counting()?;
        let (before, cpu) = (server.sent(), ProcessTime::now());
        for tick in counted.clone() {
            server.tick(self.world.scene(tick), clients::stamp())?;
            wait_for(tick + 1);
        }

        let due = match server.protocol() {
            Protocol::Bare { .. } => (server.sent().frames - before.frames) as usize,
            _ => counted.map(|tick| self.deliveries(tick)).sum(),
        };
        clients.expect(due)?;
        // What a slow session could not take goes out in a later tick.
        let quiet = Scene { viewpoints: Vec::new(), entities: Vec::new(), events: Vec::new() };
        let heard = loop {
            match clients.heard(Duration::from_secs(1) / TICK_RATE.into())? {
                Some(heard) => break heard,
                None => server.tick(&quiet, UNCOUNTED)?,
            }
        };
        let (cpu, after) = (cpu.elapsed().as_secs_f64(), server.sent());
        ensure!(heard.decoded == due, "the clients decoded {} of {due} deliveries", heard.decoded);
        let sent = Sent { frames: after.frames - before.frames, bytes: after.bytes - before.bytes };
        Ok(Turn { seconds: self.seconds as f64, cpu, sent, clients: heard })
    }

    fn deliveries(&self, tick: usize) -> usize {
        self.recipients.scene(tick).by_session.iter().map(<[u32]>::len).sum()
    }
}
