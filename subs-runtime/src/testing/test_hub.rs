//! A real hub with synchronous clients.

use std::collections::HashMap;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use super::game_ids::GameIds;
use crate::client::{ClientBuilder, ClientCore, Incoming};
use crate::codec::EntityId;
use crate::config::Config;
use crate::hub::{Hub, NetId};
use crate::schema::{Contains, EventSet, NoCommands, ToServer};
use crate::shared::{Datagrams, Peer, Port};
use crate::util::lock;
use crate::wire::message::COMMANDS;
use crate::wire::{CloseCode, Closed, SessionId};

/// A real [`Hub`], to which it derefs, whose clients take each frame and acknowledge it at once.
///
/// A game that owns its hub is tested with [`inside`](Self::inside), and it then derefs to the game.
///
/// Time passes only as ticks do, at the configured rate. A method that takes a session panics if
/// this hub never had it.
///
/// ```
/// use subs_runtime::prelude::*;
/// use subs_runtime::testing::TestHub;
///
/// #[derive(Debug, PartialEq, NetEvent)]
/// #[broadcast]
/// struct Dawn;
///
/// #[derive(Debug, PartialEq, EventSet)]
/// enum Events {
///     Dawn(Dawn),
/// }
///
/// let mut hub = TestHub::<Events>::new(Config::default());
/// let player = hub.join();
/// hub.emit(&Dawn);
/// hub.tick();
/// assert!(matches!(hub.received(player)[..], [Incoming::Event { event: Events::Dawn(Dawn), .. }]));
/// ```
pub struct TestHub<Events, Commands = NoCommands, Auth = (), Game = Hub<Events, Commands, Auth>> {
    game: Game,
    hub_of: fn(&mut Game) -> &mut Hub<Events, Commands, Auth>,
    clients: HashMap<SessionId, TestClient<Events, Commands, Auth>>,
}

struct TestClient<Events, Commands, Auth> {
    core: ClientCore<Events, Commands>,
    link: Arc<TestLink<Auth>>,
    ids: GameIds<Events>,
}

/// Runs inside its own waker, so it keeps up even when the code under test has only the `Hub`.
struct TestLink<Auth>(Mutex<LinkState<Auth>>);

struct LinkState<Auth> {
    /// `None` once the link has ended.
    port: Option<Port<Auth>>,
    frames: Vec<Vec<u8>>,
    stalled: bool,
    closed: Option<Closed>,
}

impl<Auth> LinkState<Auth> {
    fn end(&mut self, closed: Closed) {
        if let Some(mut port) = self.port.take() {
            port.set_ending(Some(closed.clone()));
            self.closed = Some(closed);
        }
    }
}

impl<Auth: Send + 'static> Wake for TestLink<Auth> {
    fn wake(self: Arc<Self>) {
        let waker = Waker::from(Arc::clone(&self));
        let context = Context::from_waker(&waker);
        let state = &mut *lock(&self.0);
        let Some(Port { shared, .. }) = &state.port else {
            return;
        };
        let mut frame: Vec<u8> = Vec::new();
        while shared.take_frame(&context, &mut frame) {
            state.frames.push(std::mem::take(&mut frame));
            shared.frame_sent();
        }
        let control = shared.poll_control(&context, &mut Datagrams::default());
        while !state.stalled && shared.take_queued_frame(&mut frame) {
            state.frames.push(std::mem::take(&mut frame));
        }
        if let Poll::Ready(closed) = control {
            state.end(closed);
        }
    }
}

impl<Events: EventSet, Commands: EventSet, Game> TestHub<Events, Commands, (), Game> {
    /// Admits a session. It hears events at once; its `Joined` also waits in `next_input`.
    ///
    /// # Panics
    ///
    /// If the hub is full or has shut down.
    #[track_caller]
    pub fn join(&mut self) -> SessionId {
        self.join_as(())
    }
}

impl<Events: EventSet, Commands: EventSet, Auth: Send + 'static> TestHub<Events, Commands, Auth> {
    /// Makes a hub with no sessions.
    ///
    /// # Panics
    ///
    /// If [`Hub::new`] fails.
    #[track_caller]
    pub fn new(config: Config) -> Self {
        match Hub::new(config) {
            Ok(hub) => Self::inside(hub, |hub| hub),
            Err(error) => panic!("{error}"),
        }
    }
}

impl<Events: EventSet, Commands: EventSet, Auth: Send + 'static, Game>
    TestHub<Events, Commands, Auth, Game>
{
    /// Gives test clients to the hub that `hub_of` finds in `game`: a struct of yours, or an
    /// engine's world.
    ///
    /// ```
    /// # use subs_runtime::{prelude::*, testing::TestHub};
    /// # #[derive(NetEvent)] #[broadcast] struct Dawn;
    /// # #[derive(EventSet)] enum Events { Dawn(Dawn) }
    /// struct Game {
    ///     hub: Hub<Events>,
    /// }
    ///
    /// impl Game {
    ///     fn update(&mut self) {
    ///         self.hub.emit(&Dawn);
    ///         self.hub.tick();
    ///     }
    /// }
    ///
    /// let game = Game { hub: Hub::new(Config::default())? };
    /// let mut game = TestHub::inside(game, |game| &mut game.hub);
    /// let player = game.join();
    /// game.update();
    /// assert_eq!(game.received(player).len(), 1);
    /// # Ok::<(), subs_runtime::ConfigError>(())
    /// ```
    pub fn inside(
        mut game: Game,
        hub_of: fn(&mut Game) -> &mut Hub<Events, Commands, Auth>,
    ) -> Self {
        // Net ids are remembered from the first call on.
        hub_of(&mut game).entity_history();
        Self { game, hub_of, clients: HashMap::new() }
    }

    /// As [`join`](TestHub::join), as if the admission hook had accepted with `auth`.
    ///
    /// # Panics
    ///
    /// If the hub is full or has shut down.
    #[track_caller]
    pub fn join_as(&mut self, auth: Auth) -> SessionId {
        let hub = (self.hub_of)(&mut self.game);
        let port =
            Port::open(hub.shared(), auth, Peer::LINKLESS).expect("the hub refused the session");
        let session = port.session();
        hub.admit_early(Arc::clone(&port.shared));
        let mut core = ClientBuilder::default().max_entities(usize::MAX).into_core();
        core.receive(&port.welcome(), Duration::ZERO);
        let state =
            LinkState { port: Some(port), frames: Vec::new(), stalled: false, closed: None };
        let link = Arc::new(TestLink(Mutex::new(state)));
        link.wake_by_ref();
        self.clients.insert(session, TestClient { core, link, ids: GameIds::new() });
        session
    }

    /// Has the client say goodbye. Its `Left` waits in `next_input`.
    #[track_caller]
    pub fn leave(&mut self, session: SessionId) {
        lock(&client(&mut self.clients, session).link.0)
            .end(Closed::by_client(CloseCode::NORMAL, ""));
    }

    /// Holds the session's link, which then takes no frame, not even the last ones of a kick.
    #[track_caller]
    pub fn stall(&mut self, session: SessionId) {
        self.set_stalled(session, true);
    }

    /// Frees a stalled link. It catches up at the next tick.
    #[track_caller]
    pub fn resume(&mut self, session: SessionId) {
        self.set_stalled(session, false);
    }

    #[track_caller]
    fn set_stalled(&mut self, session: SessionId, stalled: bool) {
        let link = &client(&mut self.clients, session).link;
        let mut state = lock(&link.0);
        state.stalled = stalled;
        if let Some(port) = &state.port {
            port.shared.set_lag(stalled, stalled);
        }
        drop(state);
        // A burst may be waiting.
        link.wake_by_ref();
    }

    /// Has the client send `command`, whose entity ids are the game's. It waits in `next_input`,
    /// unless the link has ended.
    ///
    /// # Panics
    ///
    /// If a field holds a value that its codec cannot carry.
    #[track_caller]
    pub fn send<C: ToServer>(&mut self, session: SessionId, command: &C)
    where
        Commands: Contains<C>,
    {
        let hub = &*(self.hub_of)(&mut self.game);
        let client = client(&mut self.clients, session);
        if let Err(error) =
            client.core.send_with(command, |entity| hub.net_id(entity).map_or(0, NetId::get))
        {
            panic!("{error}");
        }
        let config = &hub.shared().config;
        let now = Duration::from_secs(hub.current_tick() - config.first_tick)
            / u32::from(config.tick_rate);
        while let Some(message) = client.core.next_message() {
            if let ([COMMANDS, commands @ ..], Some(port)) = (message, &lock(&client.link.0).port) {
                port.post_commands(commands, now);
            }
        }
    }

    /// Takes what the real decoder makes of the session's real frames, with entity ids mapped
    /// back to the game's. Where an id was used again, its earlier life exits before the next enters.
    #[track_caller]
    pub fn received(&mut self, session: SessionId) -> Vec<Incoming<Events>> {
        let client = client(&mut self.clients, session);
        for frame in lock(&client.link.0).frames.drain(..) {
            client.core.receive(&frame, Duration::ZERO);
        }
        let history = (self.hub_of)(&mut self.game).entity_history();
        let resolve = |net_id: u64| {
            net_id.checked_sub(1).map_or(EntityId::NONE, |index| history[index as usize])
        };
        let mut received: Vec<Incoming<Events>> = Vec::new();
        while let Some(incoming) =
            client.core.next_incoming_with(&resolve).expect("the client could not decode a frame")
        {
            client.ids.pass(incoming, &resolve, &mut received);
        }
        received
    }

    /// How the session's link ended, if it has.
    #[track_caller]
    pub fn closed(&mut self, session: SessionId) -> Option<Closed> {
        lock(&client(&mut self.clients, session).link.0).closed.clone()
    }
}

#[track_caller]
fn client<Client>(clients: &mut HashMap<SessionId, Client>, session: SessionId) -> &mut Client {
    clients.get_mut(&session).expect("the session was not admitted by this hub's `join`")
}

impl<Events, Commands, Auth, Game> Deref for TestHub<Events, Commands, Auth, Game> {
    type Target = Game;

    fn deref(&self) -> &Self::Target {
        &self.game
    }
}

impl<Events, Commands, Auth, Game> DerefMut for TestHub<Events, Commands, Auth, Game> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.game
    }
}

impl<Events, Commands, Auth, Game: fmt::Debug> fmt::Debug
    for TestHub<Events, Commands, Auth, Game>
{
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("TestHub").field(&self.game).finish()
    }
}
