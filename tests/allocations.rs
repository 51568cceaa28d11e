//! What the server allocates: nothing in a steady tick, and little for an idle session.

use std::io::Write;
use std::time::{Duration, Instant};

use allocation_counter::{measure, opt_out};
use subs_runtime::prelude::*;
use subs_runtime::{Port, local, tcp};
use tokio::runtime::{Builder, Runtime};
use tokio::task::yield_now;

#[derive(Clone, Copy, NetValue)]
struct Team(u8);

impl Group for Team {
    fn id(&self) -> u64 {
        self.0.into()
    }
}

#[derive(NetEvent)]
#[route_near(at, radius = 30.0)]
struct Blast {
    at: [f32; 2],
}

#[derive(NetEvent)]
#[route_to_known(attacker, target, except = attacker)]
struct Hit {
    attacker: EntityId,
    target: EntityId,
    #[field(codec = U8)]
    damage: u32,
}

#[derive(NetEvent)]
#[route_to_known(who)]
#[net(unreliable)]
struct Motion {
    who: EntityId,
}

#[derive(NetEvent)]
#[route_to_owner(finder)]
#[net(reliable)]
struct Loot {
    finder: EntityId,
}

#[derive(NetEvent)]
#[route_to_group(team)]
struct Chat {
    team: Team,
    #[field(max = 64)]
    text: String,
}

#[derive(NetEvent)]
#[route_to_session]
struct Nudge;

#[derive(NetEvent)]
#[broadcast]
struct Dawn;

#[derive(EventSet)]
enum Events {
    Blast(Blast),
    Hit(Hit),
    Motion(Motion),
    Loot(Loot),
    Chat(Chat),
    Nudge(Nudge),
    Dawn(Dawn),
}

#[derive(NetEvent)]
#[route_to_server(per_second = 100)]
struct Jump;

#[derive(EventSet)]
enum Commands {
    Jump(Jump),
}

const PLAYERS: usize = 12;
const SLOW_PLAYERS: usize = 3;
const TICK_RATE: u16 = 20;
/// The game repeats after this many ticks. The slow players read only in the last ten.
const PERIOD: u64 = 60;

/// The server and the clients have a runtime each, so that only the server's work is counted.
/// Their clocks are paused, and the server's moves with the ticks.
struct Game {
    hub: Hub<Events, Commands>,
    worker: Emitter<Events>,
    chat: Chat,
    players: Vec<Client<Events, Commands>>,
    clients: Runtime,
}

fn paused_runtime() -> Runtime {
    let mut builder = Builder::new_current_thread();
    builder.enable_all().start_paused(true).build().unwrap()
}

/// Lets a runtime's tasks run, on another thread and uncounted.
fn turn(runtime: &Runtime) {
    let run = || runtime.block_on(yield_now());
    opt_out(|| std::thread::scope(|scope| scope.spawn(run).join().unwrap()));
}

impl Game {
    fn new(server: &Runtime, over_tcp: bool) -> Self {
        let clients = paused_runtime();
        let config = Config::default().tick_rate(TICK_RATE).lag_limit(Duration::from_millis(200));
        let mut hub = Hub::new(config).unwrap();
        let listening = tcp::listen("127.0.0.1:0", hub.acceptor());
        let listener = server.block_on(listening).unwrap();

        let connect = |_| {
            let builder = Client::builder().max_inbox_bytes(4096);
            let connecting = if over_tcp {
                clients.spawn(builder.connect_tcp(listener.local_addr()))
            } else {
                let (near, far) = local::pair();
                server.spawn(hub.acceptor().serve(near));
                clients.spawn(builder.connect(far))
            };
            while !connecting.is_finished() {
                turn(&clients);
                turn(server);
            }
            clients.block_on(connecting).unwrap().unwrap()
        };
        let players = (0..PLAYERS).map(connect).collect();
        Self {
            worker: hub.emitter(1),
            hub,
            chat: Chat { team: Team(0), text: "a line that is longer than most events are".into() },
            players,
            clients,
        }
    }

    async fn run(&mut self, periods: u64) {
        for _ in 0..periods * PERIOD {
            self.tick().await;
        }
    }

    async fn tick(&mut self) {
        let (hub, entity) = (&mut self.hub, |n: usize| EntityId::new(n as u64));
        while let Some(input) = hub.next_input() {
            if let Input::Joined { session, .. } = input {
                hub.join_group(session, Team(0));
            }
        }
        let phase = hub.current_tick() % PERIOD;
        for (n, player) in self.players.iter().enumerate() {
            let (session, who) = (player.session(), entity(n));
            let at = [n as f32 * 10.0 + phase as f32, 0.0];
            hub.place(who, at);
            hub.set_owner(who, session);
            hub.set_interest(
                session,
                match n % 4 {
                    0 => Interest::follow(who, 25.0),
                    1 | 2 => Interest::around(at, 10.0 * n as f32),
                    _ => Interest::world(),
                },
            );
            hub.emit(&Blast { at });
            hub.emit_to(session, &Nudge);
            hub.emit(&Loot { finder: who });
            self.worker.emit(&Motion { who });
            self.worker.emit(&Hit {
                attacker: who,
                target: entity((n + 1) % PLAYERS),
                // The last is too much, and is dropped.
                damage: 24 * n as u32,
            });
        }
        hub.emit(&self.chat);
        hub.emit(&Dawn);
        // A link may take several buffers in turn, so the first period fills them all.
        let is_first_period = hub.current_tick() < PERIOD;
        let state = &[7; 2000][..if is_first_period { 2000 } else { 8 }];
        hub.tick_with_state(|_, block| block.write_all(state).unwrap());
        self.connection().await;
        opt_out(|| self.play(is_first_period || phase >= PERIOD - 10));
        let tick = Duration::from_secs(1) / u32::from(TICK_RATE);
        tokio::time::advance(tick).await;
    }

    /// Runs both sides until every frame has arrived.
    async fn connection(&self) {
        let has_all = |player: &Client<Events, Commands>| {
            let sent = self.hub.session_stats(player.session()).unwrap();
            player.stats().frames == sent.traffic.frames
        };
        let start = Instant::now();
        while !self.players.iter().all(has_all) {
            assert!(start.elapsed().as_secs() < 30, "a frame never arrived");
            yield_now().await;
            turn(&self.clients);
        }
    }

    fn play(&mut self, all_read: bool) {
        for (n, player) in self.players.iter_mut().enumerate() {
            if n >= SLOW_PLAYERS || all_read {
                while player.try_recv().unwrap().is_some() {}
            }
            player.send(&Jump).unwrap();
        }
        turn(&self.clients);
    }
}

fn assert_steady_ticks_allocate_nothing(over_tcp: bool) {
    let server = paused_runtime();
    let mut game = Game::new(&server, over_tcp);
    server.block_on(game.run(5));
    let progress = |hub: &Hub<Events, Commands>| {
        let (totals, commands) = (hub.stats(), hub.command_stats()[0].received);
        let mut counts = vec![totals.traffic.skips, totals.traffic.lost, totals.dropped, commands];
        counts.extend(hub.event_stats().iter().map(|event| event.delivered));
        counts
    };
    let before = progress(&game.hub);

    // Each `block_on` makes a list for the tasks that yield, however long it runs.
    let harness = measure(|| server.block_on(yield_now()));
    let ticks = measure(|| server.block_on(game.run(3)));

    assert_eq!(ticks.count_total - harness.count_total, 0, "{ticks:?}");
    let after = progress(&game.hub);
    assert!(before.iter().zip(&after).all(|(a, b)| a < b), "{before:?} {after:?}");
}

#[test]
fn a_steady_tick_allocates_nothing_over_tcp() {
    assert_steady_ticks_allocate_nothing(true);
}

#[test]
fn a_steady_tick_allocates_nothing_in_process() {
    assert_steady_ticks_allocate_nothing(false);
}

#[test]
fn an_idle_session_costs_the_hub_at_most_a_kibibyte() {
    // Just past a power of two, where tables that double waste the most.
    const SESSIONS: usize = 4097;
    let mut hub = Hub::<Events>::new(Config::default()).unwrap();
    let acceptor = hub.acceptor();
    let mut ports: Vec<Port> = Vec::with_capacity(SESSIONS);

    let cost = measure(|| {
        ports.extend((0..SESSIONS).map(|_| acceptor.open(()).unwrap()));
        while let Some(Input::Joined { session, .. }) = hub.next_input() {
            let at = [hub.stats().sessions as f32 * 100.0, 0.0];
            hub.set_interest(session, Interest::around(at, 10.0));
        }
        // Each has been routed, and has had a frame.
        hub.emit(&Blast { at: [100.0, 0.0] });
        hub.emit(&Dawn);
        hub.tick();
        for port in &mut ports {
            port.consume_frame(|_| {}).unwrap();
        }
        hub.tick();
    });

    let each = cost.bytes_current as usize / SESSIONS;
    println!("an idle session holds {each} bytes");
    assert_eq!(hub.stats().sessions, SESSIONS);
    assert!(each <= 1024, "an idle session holds {each} bytes");
}
