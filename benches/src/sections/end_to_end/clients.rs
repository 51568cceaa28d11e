//! The clients' process, which is this program run again, and the server's handle on it.
//!
//! It prints a line when all have connected. It then reads a line when counting starts, and one
//! with how many deliveries are due; when it has decoded those, it prints what it has [`Heard`].

use crate::timing;
use crate::workload::TICK_RATE;
use crate::workload::events::{Blast, BlastBytes, Events};
use anyhow::{Context, Result, bail, ensure};
use cpu_time::ProcessTime;
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant, SystemTime};
use subs_runtime::prelude::*;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

pub const FLAG: &str = "--clients";
/// The stamp of an event of the warm-up.
pub const UNCOUNTED: u64 = 0;
/// For the clients to connect, and for the last deliveries.
pub const PATIENCE: Duration = Duration::from_secs(20);
const READ_BYTES: usize = 1 << 10;
const FRAMES_AN_ANSWER: usize = TICK_RATE as usize / 5;
const ANSWER: [u8; 9] = [0; 9];

/// In seconds, for each delivery that counts.
static LATENCIES: Mutex<Vec<f64>> = Mutex::new(Vec::new());

#[derive(Clone, Copy)]
pub enum Protocol {
    Tcp,
    WebSocket,
    /// Events of 16 bytes, with nothing between them.
    Plain,
    /// Frames of one size, each of which starts as an event.
    Bare {
        frame_bytes: usize,
        /// Whether a client writes an `ACK`'s worth five times a second. Nobody reads it.
        is_answered: bool,
    },
}

pub struct Heard {
    pub decoded: usize,
    /// In seconds, as are the latencies.
    pub cpu: f64,
    pub p50: f64,
    pub p99: f64,
}

/// The time in nanoseconds, by a clock that both processes share.
pub fn stamp() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(UNCOUNTED, |time| time.as_nanos() as u64)
}

pub struct Clients {
    process: Child,
    input: ChildStdin,
    lines: mpsc::Receiver<String>,
}

impl Clients {
    pub fn spawn(protocol: Protocol, port: u16, count: usize) -> Result<Self> {
        let protocol = match protocol {
            Protocol::Tcp => "tcp".into(),
            Protocol::WebSocket => "websocket".into(),
            Protocol::Plain => "plain".into(),
            Protocol::Bare { frame_bytes, is_answered } => format!("{frame_bytes},{is_answered}"),
        };
        let mut process = Command::new(std::env::current_exe()?)
            .args([FLAG, &protocol, &port.to_string(), &count.to_string()])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).context("no pipes")?;
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Ok(Self { process, input, lines })
    }

    pub fn wait_until_connected(&self) -> Result<()> {
        self.lines.recv_timeout(PATIENCE).map(drop).context("the clients did not connect")
    }

    pub fn start_counting(&mut self) -> Result<()> {
        Ok(writeln!(self.input)?)
    }

    pub fn expect(&mut self, deliveries: usize) -> Result<()> {
        Ok(writeln!(self.input, "{deliveries}")?)
    }

    /// Gives `None` if they have not heard all after `wait`.
    pub fn heard(&self, wait: Duration) -> Result<Option<Heard>> {
        let line = match self.lines.recv_timeout(wait) {
            Err(RecvTimeoutError::Timeout) => return Ok(None),
            line => line.context("the clients' process failed")?,
        };
        let numbers: Vec<f64> = line.split(' ').map(str::parse).collect::<Result<_, _>>()?;
        let [decoded, cpu, p50, p99] = numbers[..] else { bail!("the clients said {line:?}") };
        Ok(Some(Heard { decoded: decoded as usize, cpu, p50, p99 }))
    }
}

impl Drop for Clients {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The process itself. One thread runs all the clients.
pub fn run(protocol: &str, port: u16, count: usize) -> Result<()> {
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        for number in 0..count {
            match protocol {
                "tcp" => tokio::spawn(listen(
                    Client::builder().reconnect(true).connect_tcp(address).await?,
                )),
                "websocket" => {
                    let url = format!("ws://{address}");
                    tokio::spawn(listen(Client::builder().connect_websocket(&url).await?))
                }
                "plain" => tokio::spawn(read(
                    TcpStream::connect(address).await?,
                    size_of::<BlastBytes>(),
                    None,
                )),
                bare => {
                    let (bytes, is_answered) = bare.split_once(',').context("no such protocol")?;
                    let turn = is_answered.parse::<bool>()?.then_some(number % FRAMES_AN_ANSWER);
                    tokio::spawn(read(TcpStream::connect(address).await?, bytes.parse()?, turn))
                }
            };
        }
        println!("connected");
        tokio::task::spawn_blocking(report).await?
    })
}

fn report() -> Result<()> {
    let mut lines = std::io::stdin().lines();
    let mut next_line = || anyhow::Ok(lines.next().context("the server has gone")??);
    next_line()?;
    let cpu = ProcessTime::now();
    let due: usize = next_line()?.parse()?;
    let start = Instant::now();
    while latencies().len() < due && start.elapsed() < PATIENCE {
        std::thread::sleep(Duration::from_millis(1));
    }
    let (cpu, mut latencies) = (cpu.elapsed().as_secs_f64(), std::mem::take(&mut *latencies()));
    ensure!(!latencies.is_empty(), "nothing was delivered");
    let [p50, p99] = [50, 99].map(|percent| timing::percentile(&mut latencies, percent));
    println!("{} {cpu} {p50} {p99}", latencies.len());
    // Closing the connections now would count as the server's work.
    lines.next();
    Ok(())
}

fn latencies() -> MutexGuard<'static, Vec<f64>> {
    LATENCIES.lock().expect("no client panics")
}

fn decoded(blast: &Blast) {
    if blast.stamp != UNCOUNTED {
        latencies().push(stamp().saturating_sub(blast.stamp) as f64 / 1e9);
    }
}

async fn listen(mut client: Client<Events>) {
    while let Ok(incoming) = client.recv().await {
        if let Incoming::Event { event: Events::Blast(blast), .. } = incoming {
            decoded(&blast);
        }
    }
}

/// Reads records of `len` bytes, each of which starts as an event. If it has a `turn`, it answers
/// at that place in each round of frames.
async fn read(socket: TcpStream, len: usize, turn: Option<usize>) {
    let (mut socket, mut record) =
        (tokio::io::BufReader::with_capacity(READ_BYTES, socket), vec![0; len]);
    let mut places = (0..FRAMES_AN_ANSWER).cycle();
    while socket.read_exact(&mut record).await.is_ok() {
        decoded(&Blast::from_bytes(*record.first_chunk().expect("a record has an event")));
        if places.next() == turn && socket.write_all(&ANSWER).await.is_err() {
            return;
        }
    }
}
