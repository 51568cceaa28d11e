//! The server's side of one run. The game has its own thread, and the links have tokio's.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use subs_runtime::prelude::*;
use subs_runtime::tcp;

use crate::game::{Beat, Commands, Events, Noise, Receipt, Role, Step};
use crate::{Fallible, Options, heap_bytes};

const WORLD_SIDE: f32 = 1000.0;
const VIEW_RADIUS: f32 = 50.0;
/// So a session hears about eight in each tick.
const NOISES_PER_TICK: u32 = 1000;
const TICKS_PER_SAMPLE: u64 = 30;
const JOIN_TIMEOUT: Duration = Duration::from_secs(60);

/// What one run measured. Its first quarter is the warm-up.
#[derive(Default)]
pub(crate) struct Run {
    /// For each tick after the warm-up, sorted: `tick` alone, and with the inputs and the emitting.
    ticks: Vec<Duration>,
    loops: Vec<Duration>,
    /// Likewise, the thread's CPU time in `tick`, over the sessions that there were. The clock would
    /// count the time for which the clients have the cores.
    session_costs: Vec<Duration>,
    /// The most heap in use in each quarter.
    pub heap_peaks: [usize; 4],
    healthy: u64,
    /// How many sessions of each role ended with each code.
    endings: BTreeMap<(Role, u16), u64>,
    routed_to_healthy: u64,
    heard_by_healthy: u64,
    steps_sent: u64,
    steps_taken: u64,
    /// What healthy clients missed or had out of order, either way.
    faults: u64,
    over_rate: u64,
    /// Of any healthy client. Near the lag limit, it means that the machine is too small for the run.
    worst_round_trip: Duration,
}

impl Run {
    pub(crate) fn median_session_cost(&self) -> Duration {
        percentile(&self.session_costs, 50)
    }

    fn ended(&self, role: Role, code: CloseCode) -> u64 {
        self.endings.get(&(role, code.get())).copied().unwrap_or(0)
    }

    pub(crate) fn lost_nothing(&self) -> bool {
        self.faults == 0
            && self.heard_by_healthy == self.routed_to_healthy
            && self.ended(Role::Healthy, CloseCode::SHUTDOWN) == self.healthy
            // Each may have had one command under way at the shutdown.
            && self.steps_taken + self.healthy >= self.steps_sent
    }

    pub(crate) fn met_every_fault(&self) -> bool {
        self.over_rate > 0
            && self.ended(Role::Deaf, CloseCode::STALLED) > 0
            && self.ended(Role::Fickle, CloseCode::NORMAL) > 0
            && self.ended(Role::Fickle, CloseCode::LINK_FAILED) > 0
            && self.ended(Role::Flooder, CloseCode::RATE_EXCEEDED) > 0
    }
}

fn percentile(sorted: &[Duration], percent: usize) -> Duration {
    sorted.get(sorted.len() * percent / 100).copied().unwrap_or_default()
}

impl fmt::Display for Run {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (name, times) in [
            ("the tick's CPU time for a session", &self.session_costs),
            ("tick, by the clock", &self.ticks),
            ("inputs, emits and tick, by the clock", &self.loops),
        ] {
            let (median, tail) = (percentile(times, 50), percentile(times, 99));
            writeln!(out, "  {name}: median {median:.2?}, p99 {tail:.2?}, of {}", times.len())?;
        }
        writeln!(out, "  heap by quarter: {:?} KiB", self.heap_peaks.map(|bytes| bytes >> 10))?;
        writeln!(
            out,
            "  {} healthy clients: heard {} of {} events; the game took {} of {} commands; {} faults",
            self.healthy,
            self.heard_by_healthy,
            self.routed_to_healthy,
            self.steps_taken,
            self.steps_sent,
            self.faults
        )?;
        writeln!(out, "  their worst round trip: {:.0?}", self.worst_round_trip)?;
        writeln!(out, "  commands over their rate: {}", self.over_rate)?;
        (self.endings.iter()).try_for_each(|((role, code), count)| {
            writeln!(out, "  {role:?} ended with {code}: {count}")
        })
    }
}

struct Game {
    hub: Hub<Events, Commands, Role>,
    /// Each session's role, and the number of its next `Step`.
    sessions: HashMap<SessionId, (Role, u32)>,
    /// Healthy clients and noises are placed alike in both runs.
    places: [fastrand::Rng; 3],
    run: Run,
}

fn anywhere(random: &mut fastrand::Rng) -> [f32; 2] {
    [random.f32() * WORLD_SIDE, random.f32() * WORLD_SIDE]
}

impl Game {
    /// Gives how many there were.
    fn take_inputs(&mut self) -> usize {
        let mut count = 0;
        while let Some(input) = self.hub.next_input() {
            self.take(input);
            count += 1;
        }
        count
    }

    fn take(&mut self, input: Input<Commands, Role>) {
        match input {
            Input::Joined { session, auth: role, .. } => {
                let is_healthy = role == Role::Healthy;
                let at = anywhere(&mut self.places[usize::from(is_healthy)]);
                self.hub.set_interest(session, Interest::around(at, VIEW_RADIUS));
                self.sessions.insert(session, (role, 0));
                self.run.healthy += u64::from(is_healthy);
            }
            Input::Command { session, command: Commands::Step(Step(number)), .. } => {
                let (_, next) = self.sessions.get_mut(&session).expect("`Joined` comes first");
                self.run.faults += u64::from(std::mem::replace(next, number + 1) != number);
                self.run.steps_taken += 1;
            }
            Input::Left { session, code, stats, .. } => {
                let (role, _) = self.sessions.remove(&session).expect("one `Left` each");
                *self.run.endings.entry((role, code.get())).or_default() += 1;
                if role == Role::Healthy {
                    self.run.routed_to_healthy += stats.traffic.routed;
                    self.run.faults += stats.traffic.lost + stats.traffic.abandoned;
                }
            }
            _ => {}
        }
    }

    fn emit(&mut self) {
        let number = self.hub.current_tick();
        self.hub.emit(&Beat(number));
        self.hub.emit(&Receipt { number, details: [1; 64] });
        for source in 0..NOISES_PER_TICK {
            let at = anywhere(&mut self.places[2]);
            self.hub.emit(&Noise { at, source });
        }
    }

    fn sample_round_trips(&mut self) {
        let healthy = self.sessions.iter().filter(|(_, (role, _))| *role == Role::Healthy);
        let round_trips =
            healthy.filter_map(|(&session, _)| self.hub.session_stats(session)?.round_trip);
        self.run.worst_round_trip = round_trips.fold(self.run.worst_round_trip, Duration::max);
    }

    fn play(&mut self, length: Duration, period: Duration) {
        let start = Instant::now();
        let mut due = start;
        while let quarter @ 0..4 = start.elapsed().div_duration_f64(length / 4) as usize {
            let began = Instant::now();
            self.take_inputs();
            self.emit();
            let (tick_began, cpu) = (Instant::now(), ThreadTime::now());
            self.hub.tick();
            if quarter > 0 {
                self.run.session_costs.push(cpu.elapsed() / self.sessions.len().max(1) as u32);
                self.run.ticks.push(tick_began.elapsed());
                self.run.loops.push(began.elapsed());
            }
            if self.hub.current_tick().is_multiple_of(TICKS_PER_SAMPLE) {
                self.sample_round_trips();
            }
            let peak = &mut self.run.heap_peaks[quarter];
            *peak = heap_bytes().max(*peak);
            due = Instant::now().max(due + period);
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }
}

/// Ends the clients' process if the run fails.
struct Crowd(Child);

impl Drop for Crowd {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(crate) fn run(options: Options, mixed: bool) -> Fallible<Run> {
    let runtime = tokio::runtime::Runtime::new()?;
    let hub = Hub::new(Config::default().tick_rate(options.tick_rate))?;
    let acceptor = hub.acceptor_with(|applicant| async move {
        let role = Role::ALL.into_iter().find(|&role| applicant.token == [role as u8]);
        role.ok_or_else(|| Refusal::new(CloseCode::UNAUTHORIZED, "no such role"))
    });
    let listener = runtime.block_on(tcp::listen("127.0.0.1:0", acceptor))?;
    let mut crowd = Crowd(
        Command::new(std::env::current_exe()?)
            .args(["--clients", &options.clients.to_string()])
            .arg(if mixed { "--mixed-crowd" } else { "--healthy-crowd" })
            .arg(listener.local_addr().port().to_string())
            .stdout(Stdio::piped())
            .spawn()?,
    );

    let mut game = Game {
        hub,
        sessions: HashMap::new(),
        places: [0, 1, 2].map(fastrand::Rng::with_seed),
        run: Run::default(),
    };
    let ticks = usize::from(options.seconds) * usize::from(options.tick_rate);
    game.run.ticks.reserve(ticks);
    game.run.loops.reserve(ticks);
    game.run.session_costs.reserve(ticks);

    let period = Duration::from_secs(1) / u32::from(options.tick_rate);
    let expected = (0..options.clients).filter(|&client| Role::of(client) == Role::Healthy).count();
    let start = Instant::now();
    while game.run.healthy < expected as u64 {
        if start.elapsed() > JOIN_TIMEOUT || crowd.0.try_wait()?.is_some() {
            return Err(format!("only {} of {expected} clients joined", game.run.healthy).into());
        }
        game.take_inputs();
        std::thread::sleep(period);
    }
    game.play(Duration::from_secs(options.seconds.into()), period);
    runtime.block_on(game.hub.shutdown());
    while game.take_inputs() > 0 {}

    let report = std::io::read_to_string(crowd.0.stdout.take().ok_or("no pipe")?)?;
    let numbers = report.split_whitespace().map(str::parse).collect::<Result<Vec<u64>, _>>()?;
    let [heard, sent, faults] = numbers[..] else {
        return Err("the clients' process failed".into());
    };
    let mut run = game.run;
    (run.heard_by_healthy, run.steps_sent) = (heard, sent);
    run.faults += faults;
    run.over_rate = game.hub.command_stats().iter().map(|stats| stats.over_rate).sum();
    run.ticks.sort();
    run.loops.sort();
    run.session_costs.sort();
    Ok(run)
}
