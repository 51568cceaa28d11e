//! What it costs that sessions can reattach, and a crowd that is cut all at once.

use super::clients::{Clients, PATIENCE, Protocol, UNCOUNTED};
use super::hub_server::HubServer;
use super::turn::{Load, Server, Turn};
use super::{CLIENTS, USUAL, allow_files, median, micros, ratio};
use crate::report::{Report, Table, Target, count, figure};
use crate::workload::TICK_RATE;
use anyhow::{Result, ensure};
use std::time::{Duration, Instant};

const WINDOW: Duration = Duration::from_secs(30);
const ROUNDS: usize = 9;
const CROWD: usize = 5_000;
/// So few that two cores can serve the crowd and be it.
const CROWD_EVENTS: usize = 25;
/// The default of `Config::max_total_replay_bytes`.
const REPLAY_BOUND_MIB: f64 = 256.0;

pub fn run() -> Result<Report> {
    allow_files(2 * CROWD)?;
    let mut report = Report::default();
    frame_cost(&mut report)?;
    crowd(&mut report)?;
    Ok(report)
}

fn frame_cost(report: &mut Report) -> Result<()> {
    let load = Load::new(CLIENTS, USUAL);
    let [mut without, mut with]: [Vec<Turn>; 2] = Default::default();
    for _ in 0..ROUNDS {
        without.push(load.play(HubServer::new(Protocol::Tcp)?)?);
        with.push(load.play(HubServer::with_window(Protocol::Tcp, WINDOW)?)?);
    }
    let mut table = Table::new(["over TCP", "CPU for a frame"]);
    table.row("with no window", [micros(median(&without, Turn::cpu_a_frame))]);
    table.row("with a window", [micros(median(&with, Turn::cpu_a_frame))]);
    report.tables.push(table);
    let cost = ratio(&with, &without, Turn::cpu_a_frame);
    report.targets.push(Target::at_most("CPU for a frame: with a window against none", cost, 1.1));
    Ok(())
}

fn crowd(report: &mut Report) -> Result<()> {
    let (load, mut server) =
        (Load::new(CROWD, CROWD_EVENTS), HubServer::with_window(Protocol::Tcp, WINDOW)?);
    let clients = Clients::spawn(server.protocol(), server.port(), CROWD)?;
    server.admit(CROWD)?;
    clients.wait_until_connected()?;

    let (mut ticks, mut most_kept) = (0, 0);
    let mut tick = |server: &mut HubServer| {
        server.tick(load.world.scene(ticks), UNCOUNTED)?;
        (ticks, most_kept) = (ticks + 1, most_kept.max(server.replay_bytes()));
        std::thread::sleep(Duration::from_secs(1) / TICK_RATE.into());
        anyhow::Ok(())
    };
    (0..TICK_RATE).try_for_each(|_| tick(&mut server))?;
    let start = Instant::now();
    server.cut_all()?;
    while server.returns < CROWD {
        ensure!(start.elapsed() < PATIENCE, "only {} clients returned", server.returns);
        tick(&mut server)?;
    }
    let (took, kept) = (start.elapsed().as_secs_f64(), most_kept as f64 / f64::from(1 << 20));

    let mut table = Table::new(["sessions cut at once", "returned", "the last after"]);
    table.row(&count(CROWD), [count(server.returns), format!("{} s", figure(took))]);
    report.tables.push(table);
    report.targets.push(
        Target::at_most("frames kept for them, at most", kept, REPLAY_BOUND_MIB).unit(" MiB"),
    );
    Ok(())
}
