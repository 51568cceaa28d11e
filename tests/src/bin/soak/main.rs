//! The soak: a server among 2,000 loopback clients, a fifth of them bad. `docs/limits.md` says
//! what it checks and how to run it.
//!
//! The clients are a second process, so that the heap which is weighed is the server's alone.

mod crowd;
mod game;
mod server;
mod stalled;

use std::alloc::System;
use std::error::Error;
use std::net::{Ipv4Addr, SocketAddr};
use std::process::ExitCode;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use server::Run;

const USAGE: &str = "usage: soak [--seconds 120] [--clients 2000] [--tick-rate 30]";
const MAX_TICK_RATIO: f64 = 1.25;
/// By how much the heap's peak in the run's last quarter may pass that in its second.
const MAX_HEAP_RATIO: f64 = 1.05;

type Fallible<T> = Result<T, Box<dyn Error>>;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn heap_bytes() -> usize {
    let stats = HEAP.stats();
    stats.bytes_allocated.saturating_sub(stats.bytes_deallocated)
}

#[derive(Clone, Copy)]
struct Options {
    seconds: u16,
    clients: u16,
    tick_rate: u16,
    /// Set for the second process: the server's port, and whether bad clients come too.
    crowd: Option<(u16, bool)>,
}

impl Options {
    fn parse() -> Fallible<Self> {
        let mut options = Self { seconds: 120, clients: 2000, tick_rate: 30, crowd: None };
        let mut arguments = std::env::args().skip(1);
        while let Some(name) = arguments.next() {
            let value: u16 = (arguments.next().ok_or(USAGE)?.parse())
                .map_err(|error| format!("{name}: {error}"))?;
            match &*name {
                "--seconds" if value >= 4 => options.seconds = value,
                "--clients" if (20..=5000).contains(&value) => options.clients = value,
                "--seconds" => return Err("--seconds must be at least 4".into()),
                "--clients" => return Err("--clients must be from 20 to 5000".into()),
                "--tick-rate" => options.tick_rate = value,
                "--healthy-crowd" => options.crowd = Some((value, false)),
                "--mixed-crowd" => options.crowd = Some((value, true)),
                _ => return Err(USAGE.into()),
            }
        }
        Ok(options)
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("soak: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Fallible<bool> {
    let options = Options::parse()?;
    let descriptors = 2 * u64::from(options.clients) + 100;
    if rlimit::increase_nofile_limit(descriptors)? < descriptors {
        return Err(format!("needs {descriptors} file descriptors; raise `ulimit -Hn`").into());
    }
    if let Some((port, mixed)) = options.crowd {
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        crowd::run(address, options.clients, mixed)?;
        return Ok(true);
    }

    let (held, allowance) = stalled::measure()?;
    let calm = server::run(options, false)?;
    println!("without the bad clients\n{calm}");
    let mixed = server::run(options, true)?;
    println!("with them\n{mixed}");

    let tick_ratio = mixed.median_session_cost().div_duration_f64(calm.median_session_cost());
    let heap_ratio = mixed.heap_peaks[3] as f64 / mixed.heap_peaks[1] as f64;
    let checks: [(bool, String); 5] = [
        ([&calm, &mixed].into_iter().all(Run::lost_nothing), "healthy clients lost nothing".into()),
        (
            mixed.met_every_fault(),
            "clients stalled, reconnected and flooded (the first stall takes 15 s)".into(),
        ),
        (
            heap_ratio <= MAX_HEAP_RATIO,
            format!("heap, last quarter to second: {heap_ratio:.3} (at most {MAX_HEAP_RATIO})"),
        ),
        (
            tick_ratio <= MAX_TICK_RATIO,
            format!(
                "tick's CPU for a session, with to without: {tick_ratio:.3} (at most {MAX_TICK_RATIO})"
            ),
        ),
        (held <= allowance, format!("one stalled session: {held} bytes (at most {allowance})")),
    ];
    for (passed, check) in &checks {
        println!("{} {check}", if *passed { "ok  " } else { "FAIL" });
    }
    Ok(checks.iter().all(|(passed, _)| *passed))
}
