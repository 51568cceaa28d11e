//! One run: faults, then recovery, then a calm spell in which nothing may be lost, then a still one
//! in which every replica must converge, then shutdown.

use std::time::Duration;

use fastrand::Rng;
use subs_runtime::prelude::*;
use tokio::task::JoinHandle;
use tokio::time::sleep;

use crate::connection::{Connection, Parting};
use crate::dialer::Dialer;
use crate::faults::{Pause, Stall};
use crate::freezer::Freezer;
use crate::game::{Game, Load};
use crate::player::{GameClient, Player, Presence};
use crate::trace::{Seen, Trace};

/// The server ticks, and each player looks at its client, once a step.
const STEP: Duration = Duration::from_millis(100);
const FAULTY_STEPS: u32 = 70;
const MAX_RECOVERY_STEPS: u32 = 200;
const CALM_STEPS: u32 = 10;
const MAX_STILL_STEPS: u32 = 40;
const CLOSE_STEPS: u32 = 30;
const WINDOW_STEPS: u32 = 35;
/// Two such orders and a steer in every step stay under the inbound rate, but what piles up in a pause does not.
const MAX_ORDER_PADDING: usize = 100;
const INBOUND_BYTES_PER_SECOND: usize = 3300;
/// A player has recovered once this many of its commands have been answered, one after the other.
const ANSWERS: u32 = 2;

#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub seed: u64,
    pub simd: bool,
    pub sabotage: Option<Sabotage>,
}

/// A way in which a link breaks its contract, to show that the checks would notice.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Sabotage {
    SwallowFrame,
    RepeatFrame,
    UnderstateLoss,
    SwallowChanges,
}

impl Plan {
    pub(crate) fn of(seed: u64) -> Self {
        Self { seed, simd: seed.is_multiple_of(2), sabotage: None }
    }
}

pub(crate) struct World {
    pub rng: Rng,
    pub trace: Trace,
    pub game: Game,
    pub players: Vec<Player>,
    pub connections: Vec<Connection>,
    pub stalls: Vec<Stall>,
    pub pause: Option<Pause>,
    pub has_just_resumed: bool,
    pub tasks: Vec<JoinHandle<()>>,
    pub is_faulty: bool,
    has_window: bool,
    freezer: Freezer,
    sabotage: Option<Sabotage>,
}

impl World {
    pub(crate) fn new(plan: Plan, trace: Trace) -> Self {
        let mut rng = Rng::with_seed(plan.seed);
        let has_window = rng.u8(..4) != 0;
        let config = Config::default()
            .reattach_window(STEP * WINDOW_STEPS * u32::from(has_window))
            .max_replay_bytes([12 << 10, 256 << 10][rng.usize(..2)])
            .simd(plan.simd)
            .tick_rate(10)
            // Most runs cross the point where a frame's tick wraps.
            .first_tick([0, (1 << 32) - rng.u64(..80), (1 << 40) - rng.u64(..80)][rng.usize(..3)])
            .log_ticks([1, 3, 8][rng.usize(..3)])
            .max_frame_bytes([512, 1024][rng.usize(..2)])
            .max_state_bytes([48, 1024][rng.usize(..2)])
            .max_snapshot_bytes(150)
            .max_datagram_bytes([50, 100][rng.usize(..2)])
            .max_backlog_bytes(12 << 10)
            .max_message_bytes(256)
            .max_inbound_bytes_per_second(INBOUND_BYTES_PER_SECOND)
            .stall_limit(STEP * 15)
            .silence_limit(STEP * 30)
            .close_timeout(STEP * CLOSE_STEPS);
        Self {
            game: Game::new(config, rng.fork(), trace.clone()),
            players: (0..rng.usize(2..=4)).map(|_| Player::default()).collect(),
            connections: Vec::new(),
            stalls: Vec::new(),
            pause: None,
            has_just_resumed: false,
            tasks: Vec::new(),
            is_faulty: true,
            has_window,
            freezer: Freezer::default(),
            sabotage: plan.sabotage,
            rng,
            trace,
        }
    }

    pub(crate) async fn run(mut self) {
        self.suffer().await;
        self.heal();
        self.recover().await;
        self.stay_calm().await;
        self.converge().await;
        self.shut_down().await;
    }

    async fn suffer(&mut self) {
        let strike_percent = self.rng.u8(5..25);
        let activity_percent = [15, 30, 100][self.rng.usize(..3)];
        let mut steps = 0;
        while steps < FAULTY_STEPS || self.pause.is_some() {
            self.step_players().await;
            for index in 0..self.players.len() {
                if self.rng.u8(..100) < activity_percent {
                    self.connect_if_offline(index);
                    for _ in 0..self.rng.u8(1..=2) {
                        let (player, len) =
                            (&mut self.players[index], self.rng.usize(..=MAX_ORDER_PADDING));
                        let connection = &mut self.connections[player.connection.unwrap()];
                        match self.rng.u8(..6) {
                            0 => player.ask(connection),
                            _ => player.order(connection, false, len),
                        }
                    }
                    let player = &self.players[index];
                    player.steer(&mut self.connections[player.connection.unwrap()]);
                }
            }
            self.maybe_pause();
            if self.rng.u8(..100) < strike_percent {
                self.strike();
            }
            steps += u32::from(self.step_server());
        }
    }

    /// Tells whether the server ran.
    fn step_server(&mut self) -> bool {
        if let Some(pause) = self.pause.as_mut().filter(|pause| pause.steps_left > 0) {
            pause.steps_left -= 1;
            if pause.stops_links {
                self.freezer.freeze();
            }
            // The deadlines for closing run on. A stopped link cannot meet them, and a link whose
            // commands the game has long left waiting does not get as far as the `BYE`.
            for connection in &mut self.connections {
                if connection.parting.is_some() && connection.left.is_none() {
                    connection.held_steps += u32::from(connection.parting == Some(Parting::Leave));
                    connection.is_harmed |=
                        pause.stops_links || connection.held_steps > CLOSE_STEPS / 2;
                }
            }
            return false;
        }
        self.freezer.thaw();
        self.has_just_resumed = self.pause.is_some();
        let catch_up = self.pause.take().map_or(0, |pause| pause.catch_up);
        self.trace.count(Seen::CatchUp, catch_up > 0);
        for _ in 0..=catch_up {
            self.tick(Load::Bursty);
        }
        true
    }

    fn tick(&mut self, load: Load) {
        if !self.connections.is_empty() {
            self.game.tick(&mut self.connections, load);
        }
    }

    async fn step_players(&mut self) {
        sleep(STEP).await;
        self.trace.next_step();
        self.age_stalls();
        for player in &mut self.players {
            if let Some(id) = player.connection {
                player.read(&mut self.connections[id], &self.game.emitted, &self.trace).await;
            }
        }
    }

    fn connect_if_offline(&mut self, index: usize) {
        let (player, id) = (&mut self.players[index], self.connections.len());
        if !matches!(player.presence, Presence::Offline) {
            return;
        }
        self.trace.tell(format_args!("player {index} connects as #{id}"));
        self.trace.count(Seen::Reconnect, player.connection.is_some());
        let dialer = Dialer::new(self.rng.fork(), self.trace.clone(), self.is_faulty);
        let admission = Duration::from_millis(self.rng.u64(..2) * 150);
        let acceptor = self.game.hub.acceptor_with(move |_| async move {
            sleep(admission).await;
            Ok(id)
        });
        let (own, freezer, sabotage) = (dialer.clone(), self.freezer.clone(), self.sabotage);
        let dial = move || std::future::ready(own.dial(&acceptor, &freezer, sabotage));
        let has_small_inbox = self.rng.bool();
        let client = GameClient::builder()
            .reconnect(true)
            .request_timeout(Duration::from_secs(600))
            .max_inbox_bytes(if has_small_inbox { 1024 } else { 1 << 20 })
            .handshake_timeout(Duration::from_secs(60))
            .close_timeout(STEP * CLOSE_STEPS);
        *player = Player {
            presence: Presence::Connecting(tokio::spawn(client.connect_with(dial))),
            connection: Some(id),
            has_small_inbox,
            ..Player::default()
        };
        self.connections.push(Connection::new(id, dialer, self.has_window, self.trace.clone()));
    }

    async fn recover(&mut self) {
        for _ in 0..MAX_RECOVERY_STEPS {
            self.step_players().await;
            let mut recovered = 0;
            for index in 0..self.players.len() {
                self.connect_if_offline(index);
                let player = &mut self.players[index];
                let connection = &mut self.connections[player.connection.unwrap()];
                if connection.answers == ANSWERS {
                    recovered += 1;
                } else if connection.answers == player.questions {
                    player.order(connection, true, 0);
                }
            }
            self.tick(Load::Light);
            if recovered == self.players.len() {
                return;
            }
        }
        panic!("not every player has recovered after {MAX_RECOVERY_STEPS} steps");
    }

    async fn stay_calm(&mut self) {
        self.trace.tell(format_args!("all have recovered"));
        let ids: Vec<usize> = self.players.iter().flat_map(|player| player.connection).collect();
        let losses = |world: &Self| -> Vec<Option<u64>> {
            let stats = |id: &usize| world.game.hub.session_stats(world.connections[*id].session?);
            ids.iter().map(|id| Some(stats(id)?.traffic.lost)).collect()
        };
        for &id in &ids {
            self.connections[id].is_harmed = false;
        }
        for player in &self.players {
            player.steer(&mut self.connections[player.connection.unwrap()]);
        }
        let before = losses(self);
        for _ in 0..CALM_STEPS {
            self.step_players().await;
            self.tick(Load::Light);
        }
        assert_eq!(losses(self), before, "events are lost though the faults have healed");
    }

    async fn converge(&mut self) {
        self.trace.tell(format_args!("the world stands still"));
        let ids: Vec<usize> = self.players.iter().flat_map(|player| player.connection).collect();
        for _ in 0..MAX_STILL_STEPS {
            self.step_players().await;
            self.tick(Load::Still);
            let is_done = |of: &Connection| self.game.has_converged(of) && of.is_settled();
            if ids.iter().all(|&id| is_done(&self.connections[id])) {
                break;
            }
        }
        for id in ids {
            let connection = &self.connections[id];
            assert!(
                self.game.has_converged(connection),
                "#{id} has not converged: {:?}",
                connection.replica
            );
            assert!(connection.is_settled(), "#{id}: a command or an answer never came");
            self.trace.count(Seen::ConvergedEntity, connection.replica.entities() as u64);
        }
    }

    async fn shut_down(mut self) {
        self.step_players().await;
        self.trace.tell(format_args!("the server shuts down"));
        let shutdown = tokio::spawn(self.game.shut_down(&mut self.connections));
        let is_offline = |player: &Player| matches!(player.presence, Presence::Offline);
        let mut steps = 0;
        while !(shutdown.is_finished() && self.players.iter().all(is_offline)) {
            assert!(steps <= CLOSE_STEPS, "the shutdown outlasts the close timeout");
            self.step_players().await;
            steps += 1;
        }
        let links: Vec<_> = self.connections.iter().flat_map(|of| of.dialer.take_tasks()).collect();
        let link_count = links.len() as u64;
        for task in self.tasks.into_iter().chain(links) {
            tokio::time::timeout(STEP * 100, task).await.expect("a link outlives the hub").unwrap();
        }
        self.game.take_inputs(&mut self.connections);

        for connection in &mut self.connections {
            connection.poll_requests();
            connection.check_end(&self.game.emitted);
        }
        let (hub, traffic) = (self.game.hub.stats(), self.game.hub.stats().traffic);
        let sessions = self.connections.iter().flat_map(|connection| &connection.left);
        assert_eq!((hub.sessions, hub.dropped, hub.replay_bytes), (0, 0, 0));
        assert_eq!(
            traffic.routed,
            traffic.delivered + traffic.lost + traffic.abandoned,
            "the hub's totals"
        );
        assert_eq!(
            traffic.routed,
            sessions.map(|left| left.3.traffic.routed).sum::<u64>(),
            "the hub's totals"
        );
        let attachments: u64 = self.connections.iter().map(|of| of.attachments).sum();
        assert_eq!(hub.failed_handshakes, link_count - attachments);
    }
}
