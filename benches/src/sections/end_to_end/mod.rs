//! Real clients over loopback TCP: the hub beside a plain tokio server.

mod hub_server;
mod plain_server;
mod writes;

use crate::contenders::{Recipients, SUBS};
use crate::report::{Report, Table, Target, count, millis};
use crate::timing;
use crate::workload::events::Blast;
use crate::workload::{Scene, TICK_RATE, World, uniform};
use anyhow::{Result, ensure};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};
use tokio::runtime::Runtime;

const CLIENTS: usize = 5_000;
const EVENTS_A_TICK: [usize; 2] = [50, 1_000];
const ADDRESS: &str = "127.0.0.1:0";
/// What counts, after a second of warming up.
const WINDOW: std::ops::Range<Duration> = Duration::from_secs(1)..Duration::from_secs(5);

/// A server with all its clients connected.
trait Server: Sized {
    fn start(world: &World, stage: &Stage) -> Result<Self>;

    fn tick(&mut self, scene: &Scene, meter: &Meter);
}

/// A thread for the server's sockets and one for the clients'. The tick has the main thread.
struct Stage {
    server: Runtime,
    clients: Runtime,
    meter: Arc<Meter>,
}

#[derive(Default)]
struct Meter {
    first_tick: OnceLock<Instant>,
    latencies: Mutex<Vec<f64>>,
    disconnections: AtomicUsize,
}

impl Meter {
    fn now(&self) -> Duration {
        self.first_tick.get_or_init(Instant::now).elapsed()
    }

    fn stamped(&self, blast: &Blast) -> Blast {
        Blast { stamp: self.now().as_nanos() as u64, ..*blast }
    }

    fn decoded(&self, blast: &Blast) {
        let now = self.now();
        if WINDOW.contains(&now) {
            let latency = now - Duration::from_nanos(blast.stamp);
            self.latencies.lock().expect("no client panics").push(latency.as_secs_f64());
        }
    }

    fn disconnected(&self) {
        self.disconnections.fetch_add(1, Relaxed);
    }
}

pub fn run() -> Result<Report> {
    let files = 2 * CLIENTS as u64 + 100;
    let allowed = rlimit::increase_nofile_limit(files)?;
    ensure!(
        allowed >= files,
        "{CLIENTS} clients need {files} open files, and the hard limit is {allowed}"
    );

    let mut table = Table::new([
        "events a tick, server",
        "deliveries due a second",
        "decoded a second",
        "tick p50",
        "tick p99",
        "latency p50",
        "latency p99",
    ]);
    for events in EVENTS_A_TICK {
        let world = uniform(CLIENTS, events, 2048.0);
        table.row(&format!("{}, {SUBS}", count(events)), measure::<hub_server::HubServer>(&world)?);
        table.row(
            &format!("{}, plain tokio", count(events)),
            measure::<plain_server::PlainServer>(&world)?,
        );
    }
    let target = Target::at_most("writes for a frame, p99", writes::for_a_frame()?, 1.0).unit("");
    Ok(Report { tables: vec![table], targets: vec![target], chart: None })
}

fn measure<S: Server>(world: &World) -> Result<[String; 6]> {
    let runtime =
        || tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build();
    let stage = Stage { server: runtime()?, clients: runtime()?, meter: Arc::default() };
    let mut server = S::start(world, &stage)?;
    let meter: &Meter = &stage.meter;

    let mut ticks: Vec<f64> = Vec::new();
    for tick in 0.. {
        let due = Duration::from_secs(tick as u64) / TICK_RATE.into();
        std::thread::sleep(due.saturating_sub(meter.now()));
        if meter.now() >= WINDOW.end {
            break;
        }
        let seconds = timing::seconds(|| server.tick(world.scene(tick), meter));
        if WINDOW.contains(&due) {
            ticks.push(seconds);
        }
    }

    let disconnections = meter.disconnections.load(Relaxed);
    ensure!(disconnections == 0, "{disconnections} clients lost their connection");
    let mut latencies = std::mem::take(&mut *meter.latencies.lock().expect("no client panics"));
    ensure!(!latencies.is_empty() && !ticks.is_empty(), "nothing was delivered in time");
    Ok([
        count(Recipients::new(world).deliveries_a_tick() * usize::from(TICK_RATE)),
        count(latencies.len() / (WINDOW.end - WINDOW.start).as_secs() as usize),
        millis(timing::percentile(&mut ticks, 50)),
        millis(timing::percentile(&mut ticks, 99)),
        millis(timing::percentile(&mut latencies, 50)),
        millis(timing::percentile(&mut latencies, 99)),
    ])
}
