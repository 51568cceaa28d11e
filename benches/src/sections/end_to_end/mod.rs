//! Real clients over loopback, in a process of their own: the hub beside bare writes and a plain
//! tokio server.

mod bare_writes;
pub mod clients;
mod hub_server;
mod plain_server;
pub mod reattach;
mod turn;
mod writes;

use crate::report::{Report, Table, Target, count, figure, millis};
use crate::timing;
use crate::workload::TICK_RATE;
use anyhow::{Result, bail, ensure};
use bare_writes::BareWrites;
use clients::Protocol;
use hub_server::HubServer;
use plain_server::PlainServer;
use turn::{Load, Turn};

const ADDRESS: &str = "127.0.0.1:0";
const CLIENTS: usize = 1_200;
/// Events a tick. A client hears one in 140, so these give it a third of one, four, and seven.
const LIGHT: usize = 50;
const USUAL: usize = 560;
const HEAVY: usize = 1_000;
const ROUNDS: usize = 5;
/// A turn's p99 is that of its worst tick, so latency takes more.
const LATENCY_ROUNDS: usize = 9;
const LINKS: [(&str, Protocol); 2] = [("TCP", Protocol::Tcp), ("WebSocket", Protocol::WebSocket)];

/// The crowd that a core serves is measured at this share of its estimate, since the clients'
/// process needs as much of a core again.
const CROWD_SHARE: f64 = 0.65;
const MAX_CROWD: usize = 8_000;
const CROWD_ROUNDS: usize = 3;

pub fn run() -> Result<Report> {
    allow_files(CLIENTS)?;
    let mut report = Report::default();
    let cpu_a_frame = frame_cost(&mut report)?;
    latency(&mut report)?;
    players(&mut report, cpu_a_frame)?;
    report
        .targets
        .push(Target::at_most("writes for a frame, p99", writes::for_a_frame()?, 1.0).unit(""));
    Ok(report)
}

/// Runs one server alone for five seconds, for a profiler.
pub fn profile(name: &str) -> Result<()> {
    allow_files(CLIENTS)?;
    let load = Load::new(CLIENTS, USUAL).lasting(5);
    let turn = match name {
        "tcp" => load.play(HubServer::new(Protocol::Tcp)?)?,
        "websocket" => load.play(HubServer::new(Protocol::WebSocket)?)?,
        "plain" => load.play(PlainServer::new(&load.world)?)?,
        _ => bail!("no server {name:?}: choose tcp, websocket or plain"),
    };
    println!(
        "{name}: {} a frame, and {} in the clients; latency p50 {}",
        micros(turn.cpu_a_frame()),
        micros(turn.clients.cpu / turn.sent.frames as f64),
        millis(turn.clients.p50)
    );
    Ok(())
}

/// The clients' process inherits the limit.
fn allow_files(clients: usize) -> Result<()> {
    let files = clients as u64 + 100;
    let allowed = rlimit::increase_nofile_limit(files)?;
    ensure!(
        allowed >= files,
        "{clients} clients need {files} open files, and the hard limit is {allowed}"
    );
    Ok(())
}

/// Gives the seconds of CPU for a frame over TCP.
fn frame_cost(report: &mut Report) -> Result<f64> {
    let load = Load::new(CLIENTS, USUAL);
    let [mut bare, mut answered, mut plain, mut tcp, mut websocket]: [Vec<Turn>; 5] =
        Default::default();
    for round in 0..ROUNDS {
        websocket.push(load.play(HubServer::new(Protocol::WebSocket)?)?);
        tcp.push(load.play(HubServer::new(Protocol::Tcp)?)?);
        bare.push(load.play(BareWrites::new(tcp[round].frame_bytes(), false)?)?);
        answered.push(load.play(BareWrites::new(tcp[round].frame_bytes(), true)?)?);
        plain.push(load.play(PlainServer::new(&load.world)?)?);
    }
    let mut table =
        Table::new(["server", "bytes a frame", "CPU for a frame", "against bare writes"]);
    for (name, turns) in [
        ("bare writes", &bare),
        ("bare writes, to clients that answer", &answered),
        ("plain tokio", &plain),
        ("subs, TCP", &tcp),
        ("subs, WebSocket", &websocket),
    ] {
        let bytes = count(turns[0].frame_bytes());
        table.row(
            name,
            [
                bytes,
                micros(median(turns, Turn::cpu_a_frame)),
                format!("{}×", figure(ratio(turns, &bare, Turn::cpu_a_frame))),
            ],
        );
    }
    report.tables.push(table);
    report.targets.extend([
        Target::at_most(
            "CPU for a frame: TCP against bare writes",
            ratio(&tcp, &bare, Turn::cpu_a_frame),
            1.5,
        ),
        Target::at_most(
            "CPU for a frame: WebSocket against TCP",
            ratio(&websocket, &tcp, Turn::cpu_a_frame),
            1.15,
        ),
    ]);
    Ok(median(&tcp, Turn::cpu_a_frame))
}

fn latency(report: &mut Report) -> Result<()> {
    let mut table = Table::new([
        "load, server",
        "deliveries a second",
        "server's CPU",
        "clients' CPU",
        "latency p50",
        "latency p99",
    ]);
    let (p50, p99) = (|turn: &Turn| turn.clients.p50, |turn: &Turn| turn.clients.p99);
    for (name, events) in [("light", LIGHT), ("heavy", HEAVY)] {
        let load = Load::new(CLIENTS, events);
        let [mut subs, mut plain]: [Vec<Turn>; 2] = Default::default();
        for _ in 0..LATENCY_ROUNDS {
            subs.push(load.play(HubServer::new(Protocol::Tcp)?)?);
            plain.push(load.play(PlainServer::new(&load.world)?)?);
        }
        for (server, turns) in [("subs", &subs), ("plain tokio", &plain)] {
            table.row(
                &format!("{name}, {server}"),
                [
                    count(median(turns, |turn| turn.clients.decoded as f64 / turn.seconds) as usize),
                    percent(median(turns, |turn| turn.cpu / turn.seconds)),
                    percent(median(turns, |turn| turn.clients.cpu / turn.seconds)),
                    millis(median(turns, p50)),
                    millis(median(turns, p99)),
                ],
            );
        }
        report.targets.extend([
            Target::at_most(
                format!("{name}: latency p50 against plain tokio"),
                ratio(&subs, &plain, p50),
                1.2,
            ),
            Target::at_most(
                format!("{name}: latency p99 against plain tokio"),
                ratio(&subs, &plain, p99),
                1.2,
            ),
        ]);
    }
    report.tables.push(table);
    Ok(())
}

fn players(report: &mut Report, estimated_cpu_a_frame: f64) -> Result<()> {
    let for_a_core = |cpu_a_frame: f64| 1.0 / (cpu_a_frame * f64::from(TICK_RATE));
    let hundreds = |players: f64| players as usize / 100 * 100;
    let crowd = hundreds(for_a_core(estimated_cpu_a_frame) * CROWD_SHARE).clamp(100, MAX_CROWD);
    allow_files(crowd)?;
    let load = Load::new(crowd, USUAL);
    let mut table =
        Table::new(["link", "clients", "server's CPU", "latency p99", "players for one core"]);
    for (name, protocol) in LINKS {
        let turns: Vec<Turn> = (0..CROWD_ROUNDS)
            .map(|_| load.play(HubServer::new(protocol)?))
            .collect::<Result<_>>()?;
        table.row(
            name,
            [
                count(crowd),
                percent(median(&turns, |turn| turn.cpu / turn.seconds)),
                millis(median(&turns, |turn| turn.clients.p99)),
                count(hundreds(for_a_core(median(&turns, Turn::cpu_a_frame)))),
            ],
        );
    }
    report.tables.push(table);
    Ok(())
}

fn median(turns: &[Turn], measure: impl Fn(&Turn) -> f64) -> f64 {
    timing::median(&mut turns.iter().map(measure).collect::<Vec<f64>>())
}

/// The median of each round's ratio, since the machine's speed drifts from round to round.
fn ratio(ours: &[Turn], theirs: &[Turn], measure: impl Fn(&Turn) -> f64) -> f64 {
    let ratios = ours.iter().zip(theirs).map(|(ours, theirs)| measure(ours) / measure(theirs));
    timing::median(&mut ratios.collect::<Vec<f64>>())
}

fn micros(seconds: f64) -> String {
    format!("{} µs", figure(seconds * 1e6))
}

fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}
