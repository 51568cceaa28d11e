//! A small game's schema, and a peer that does only what a test tells it to.

use std::fmt::{self, Write};
use std::sync::{Arc, Mutex, Once};
use std::time::Duration;

use subs_runtime::prelude::*;
use subs_runtime::{Acceptor, ClientBuilder, ClientCore, CloseCause, Closed, ConnectError};
use tokio::io::{AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::time::{sleep, timeout};
use tracing::{Level, span};

/// Five bytes on the wire, as are `Receipt`, `Pose` and `Step`.
#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
pub(crate) struct Note(pub u32);

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
#[net(reliable)]
pub(crate) struct Receipt(pub u32);

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
#[net(unreliable)]
pub(crate) struct Pose(pub u32);

/// From 128 bytes on, it takes three more on the wire, as does `Radar`.
#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
pub(crate) struct Blob {
    #[field(max = 2000)]
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
#[net(unreliable)]
pub(crate) struct Radar {
    #[field(max = 2000)]
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[broadcast]
pub(crate) struct Spawned(pub EntityId);

#[derive(Clone, Debug, PartialEq, EventSet)]
pub(crate) enum Events {
    Note(Note),
    Receipt(Receipt),
    Pose(Pose),
    Blob(Blob),
    Radar(Radar),
    Spawned(Spawned),
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_to_server]
pub(crate) struct Attack(pub EntityId);

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_to_server(per_second = 5)]
pub(crate) struct Chat {
    #[field(max = 200)]
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_to_server]
pub(crate) struct Step(pub u32);

#[derive(Clone, Debug, PartialEq, NetEvent)]
#[route_to_server(per_second = 2)]
pub(crate) struct Wave;

/// Not in the order of the tags, which go by name.
#[derive(Clone, Debug, PartialEq, EventSet)]
pub(crate) enum Commands {
    Wave(Wave),
    Step(Step),
    Attack(Attack),
    Chat(Chat),
}

pub(crate) const ATTACK_TAG: u8 = 0;
pub(crate) const CHAT_TAG: u8 = 1;
pub(crate) const STEP_TAG: u8 = 2;

pub(crate) const WELCOME: u8 = 2;
pub(crate) const TICK: u8 = 3;
pub(crate) const DATAGRAM: u8 = 4;
pub(crate) const COMMANDS: u8 = 5;
pub(crate) const ACK: u8 = 6;
pub(crate) const PING: u8 = 7;
pub(crate) const PONG: u8 = 8;
pub(crate) const KICK: u8 = 9;
pub(crate) const BYE: u8 = 10;
pub(crate) const QUIET_TICK: u8 = 11;
pub(crate) const ACK_REQUEST: u8 = 12;
pub(crate) const HELLO: &[u8] = b"\x01subs\x01\x00";

/// Longer than any limit, so that a test fails where it would hang.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) type Game<Auth = ()> = Hub<Events, Commands, Auth>;
pub(crate) type Player = Client<Events, Commands>;

pub(crate) fn game(config: Config) -> Game {
    game_with_auth(config)
}

pub(crate) fn game_with_auth<Auth>(config: Config) -> Game<Auth> {
    // Before anything logs, since `tracing` caches for all threads whether anyone listens.
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| tracing::subscriber::set_global_default(Recorder).unwrap());
    Hub::new(config).unwrap()
}

pub(crate) fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// The paused clock moves only when every task is idle, so this runs them all dry. It takes 1 ms.
pub(crate) async fn settle() {
    sleep(ms(1)).await;
}

pub(crate) fn blob(len: usize) -> Blob {
    Blob { bytes: vec![7; len] }
}

pub(crate) fn numbered(kind: u8, number: u32) -> Vec<u8> {
    [&[kind][..], &number.to_le_bytes()].concat()
}

/// A `COMMANDS` message with one `Step`.
pub(crate) fn step(number: u32) -> Vec<u8> {
    [vec![COMMANDS], numbered(STEP_TAG, number)].concat()
}

/// A valid message of this length that asks nothing of the game.
pub(crate) fn padded(kind: u8, number: u32, len: usize) -> Vec<u8> {
    let mut message = numbered(kind, number);
    message.resize(len, 0);
    message
}

/// An `Input` that can be written down and compared.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Seen {
    Joined(SessionId),
    Command(SessionId, Commands),
    Left(SessionId, CloseCode, CloseCause),
}

pub(crate) fn inputs<Auth>(hub: &mut Game<Auth>) -> Vec<Seen> {
    std::iter::from_fn(|| hub.next_input())
        .map(|input| match input {
            Input::Joined { session, .. } => Seen::Joined(session),
            Input::Command { session, command, .. } => Seen::Command(session, command),
            Input::Left { session, code, cause, .. } => Seen::Left(session, code, cause),
            other => unreachable!("{:?}", std::mem::discriminant(&other)),
        })
        .collect()
}

pub(crate) fn steps(session: SessionId, numbers: std::ops::Range<u32>) -> Vec<Seen> {
    numbers.map(|number| Seen::Command(session, Commands::Step(Step(number)))).collect()
}

pub(crate) fn closed_by_server(session: SessionId, code: CloseCode) -> [Seen; 1] {
    [Seen::Left(session, code, CloseCause::Server)]
}

/// An `Incoming` that can be written down and compared.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Heard {
    Event(Events),
    Lost(u64),
}

impl From<Incoming<Events>> for Heard {
    fn from(incoming: Incoming<Events>) -> Self {
        match incoming {
            Incoming::Event { event, .. } => Self::Event(event),
            Incoming::Lost(lost) => Self::Lost(lost.count),
            other => unreachable!("{other:?}"),
        }
    }
}

pub(crate) fn notes(numbers: std::ops::Range<u32>) -> Vec<Heard> {
    numbers.map(|number| Heard::Event(Events::Note(Note(number)))).collect()
}

/// A real client on the in-process link, whose `Joined` has been taken.
pub(crate) async fn player(hub: &mut Game) -> Player {
    player_from(hub, Player::builder()).await
}

pub(crate) async fn player_from(
    hub: &mut Game,
    builder: ClientBuilder<Events, Commands>,
) -> Player {
    let player = builder.connect_local(hub.acceptor()).await.unwrap();
    assert_eq!(inputs(hub), [Seen::Joined(player.session())]);
    player
}

pub(crate) async fn heard_by(player: &mut Player) -> Vec<Heard> {
    settle().await;
    std::iter::from_fn(|| player.try_recv().ok()?).map(Heard::from).collect()
}

pub(crate) fn refusal(outcome: Result<Player, ConnectError>) -> Closed {
    match outcome {
        Err(ConnectError::Closed(closed)) => closed,
        other => panic!("expected a refusal, got {other:?}"),
    }
}

/// The client's end of a byte stream. It reads, acknowledges and answers only when told to.
pub(crate) struct Peer {
    pub stream: DuplexStream,
    core: ClientCore<Events, Commands>,
}

impl Peer {
    /// Connects over a stream that holds `buffer` bytes each way, and says nothing.
    pub(crate) fn dial<Auth: Send + 'static>(acceptor: &Acceptor<Auth>, buffer: usize) -> Self {
        let (stream, server) = tokio::io::duplex(buffer);
        tokio::spawn(acceptor.serve(subs_runtime::tcp::link(server)));
        Self::over(stream)
    }

    pub(crate) fn over(stream: DuplexStream) -> Self {
        Self { stream, core: Player::builder().into_core() }
    }

    pub(crate) async fn join(hub: &mut Game) -> Self {
        Self::join_over(hub, 1 << 20).await
    }

    /// Shakes hands at the present instant, reads the first `PING`, and takes the `Joined`.
    pub(crate) async fn join_over(hub: &mut Game, buffer: usize) -> Self {
        let mut peer = Self::dial(&hub.acceptor(), buffer);
        peer.send(HELLO).await;
        assert_eq!(peer.recv().await.unwrap()[0], WELCOME);
        assert_eq!(peer.recv().await.unwrap(), numbered(PING, 1));
        assert_eq!(inputs(hub), [Seen::Joined(peer.session())]);
        peer
    }

    pub(crate) fn session(&self) -> SessionId {
        self.core.session().unwrap()
    }

    pub(crate) async fn send(&mut self, message: &[u8]) {
        let bytes = [&(message.len() as u32).to_le_bytes(), message].concat();
        let writing = timeout(PATIENCE, self.stream.write_all(&bytes));
        writing.await.unwrap().unwrap();
    }

    /// The next message, or `None` at the end of the stream.
    pub(crate) async fn recv(&mut self) -> Option<Vec<u8>> {
        let len = timeout(PATIENCE, self.stream.read_u32_le()).await.unwrap();
        let mut message = vec![0; len.ok()? as usize];
        self.stream.read_exact(&mut message).await.unwrap();
        self.core.receive(&message, Duration::ZERO);
        Some(message)
    }

    /// All that the server has to say now. It takes 1 ms.
    pub(crate) async fn take(&mut self) -> Vec<Vec<u8>> {
        let mut messages = Vec::new();
        while let Ok(Some(message)) = timeout(ms(1), self.recv()).await {
            messages.push(message);
        }
        messages
    }

    /// Acknowledges every frame that it has read.
    pub(crate) async fn acknowledge(&mut self) {
        self.send(&numbered(ACK, self.core.stats().frames as u32)).await;
    }

    /// What the real decoder makes of the frames that it has read.
    pub(crate) fn heard(&mut self) -> Vec<Heard> {
        std::iter::from_fn(|| self.core.next_incoming().ok()?).map(Heard::from).collect()
    }

    /// Reads to the end of the stream, whose last message must be a `KICK`, and ends its own side.
    pub(crate) async fn kicked(&mut self) -> Closed {
        let mut last = None;
        let reading = async {
            while let Some(message) = self.recv().await {
                last = Some(message[0]);
            }
        };
        timeout(PATIENCE, reading).await.unwrap();
        assert_eq!(last, Some(KICK));
        self.stream.shutdown().await.unwrap();
        settle().await;
        self.core.closed().unwrap().clone()
    }
}

/// What this thread has logged since [`Log::capture`], as a plain subscriber would print it.
#[derive(Clone, Default)]
pub(crate) struct Log(Arc<Mutex<Vec<(Level, String)>>>);

thread_local! {
    static LOG: std::cell::RefCell<Option<Log>> = const { std::cell::RefCell::new(None) };
}

impl Log {
    pub(crate) fn capture() -> Self {
        let log = Self::default();
        LOG.set(Some(log.clone()));
        log
    }

    /// Takes the lines that are at least as severe as `level`.
    pub(crate) fn take(&self, level: Level) -> Vec<String> {
        let lines = std::mem::take(&mut *self.0.lock().unwrap()).into_iter();
        lines.filter(|line| line.0 <= level).map(|line| line.1).collect()
    }
}

struct Recorder;

impl tracing::Subscriber for Recorder {
    fn enabled(&self, _: &tracing::Metadata<'_>) -> bool {
        true
    }

    fn event(&self, event: &tracing::Event<'_>) {
        let Some(log) = LOG.with_borrow(Clone::clone) else {
            return;
        };
        let level = *event.metadata().level();
        let mut line = level.to_string();
        event.record(
            &mut |field: &tracing::field::Field, value: &dyn fmt::Debug| match field.name() {
                "message" => write!(line, " {value:?}").unwrap(),
                name => write!(line, " {name}={value:?}").unwrap(),
            },
        );
        log.0.lock().unwrap().push((level, line));
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}
    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}
    fn enter(&self, _: &span::Id) {}
    fn exit(&self, _: &span::Id) {}
}
