//! The tick. The hub does no I/O and reads no clock.
//!
//! An event passes through `emitter` (encoded but for its net ids), `ingest` (finished into the
//! `log`), `routing` (a list for each session) and `delivery` (a frame), and leaves by the `seam`.

mod budget;
mod config;
pub(crate) mod delivery;
mod emitter;
mod entities;
mod groups;
mod growth;
mod ingest;
mod input;
mod interest;
mod ledger;
mod log;
pub(crate) mod rate;
mod routing;
mod scene;
pub(crate) mod seam;
mod sessions;
mod simd;
mod state;
pub(crate) mod stats;
mod view;
mod world;

pub use config::{Config, ConfigError};
pub use emitter::Emitter;
pub use entities::NetId;
pub use input::Input;
pub use interest::Interest;
pub use state::StateBlock;

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::codec::EntityId;
use crate::schema::{Catalog, Contains, EventSet, NoCommands, ToClients, ToSession, wire_tags};
use crate::wire::{CloseCode, Closed, SessionId};
use delivery::Farewell;
use input::Inputs;
use seam::{Acceptor, Applicant, Lobby, Mailbox, Refusal, Shutdown};
use stats::{CommandStats, DropStats, EventStats, HubStats, SessionStats, TickReport};
use world::World;

/// The server's side of subs. Drive it from any thread, once for each tick of the game:
///
/// 1. Drain [`next_input`](Self::next_input).
/// 2. Run the game: [`place`](Self::place) entities, [`set_interest`](Self::set_interest),
///    [`emit`](Self::emit) events.
/// 3. Call [`tick`](Self::tick). Recipients are decided there, from the state at that moment.
///
/// Calls with the id of a session that has left do nothing. Dropping the hub closes every link.
///
/// ```
/// use subs_runtime::prelude::*;
///
/// #[derive(NetEvent)]
/// #[route_near(at)]
/// struct Footstep {
///     at: [f32; 2],
/// }
///
/// #[derive(EventSet)]
/// enum Events {
///     Footstep(Footstep),
/// }
///
/// let mut hub = Hub::<Events>::new(Config::default())?;
/// while let Some(input) = hub.next_input() {
///     if let Input::Joined { session, .. } = input {
///         hub.set_interest(session, Interest::around([0.0, 0.0], 50.0));
///     }
/// }
/// hub.emit(&Footstep { at: [3.0, 4.0] });
/// assert_eq!(hub.tick().emitted, 1);
/// # Ok::<(), subs_runtime::ConfigError>(())
/// ```
pub struct Hub<Events, Commands = NoCommands, Auth = ()> {
    world: World,
    lobby: Arc<Lobby<Auth>>,
    inputs: Inputs<Auth>,
    /// Worker 0, which is also in `workers`.
    emitter: Emitter<Events>,
    workers: BTreeMap<usize, Emitter<Events>>,
    tags: Arc<[u32]>,
    state_room: usize,
    commands: PhantomData<fn() -> Commands>,
}

impl<Events: EventSet, Commands: EventSet> Hub<Events, Commands> {
    /// An acceptor that admits every client.
    pub fn acceptor(&self) -> Acceptor {
        self.acceptor_with(|_| async { Ok(()) })
    }
}

impl<Events: EventSet, Commands: EventSet, Auth> Hub<Events, Commands, Auth> {
    /// Makes a hub with no sessions.
    ///
    /// # Errors
    ///
    /// If a setting makes no sense, or an event or command could be too large for its limit.
    pub fn new(config: Config) -> Result<Self, ConfigError> {
        config.check()?;
        budget::check_sets(&config, Events::DESCRIPTORS, Commands::DESCRIPTORS)?;
        let state_room = budget::state_room(&config, Events::DESCRIPTORS)?;
        let catalog = Catalog::of::<Events, Commands>().to_json();
        Catalog::from_json(catalog.as_bytes()).map_err(ConfigError::Catalog)?;
        let tags: Arc<[u32]> = wire_tags(Events::DESCRIPTORS).into();
        let emitter = Emitter::new(Arc::clone(&tags), config.max_emit_bytes);
        Ok(Self {
            world: World::new(&config, Events::DESCRIPTORS, Commands::DESCRIPTORS),
            lobby: Arc::new(Lobby::new(config, catalog)),
            inputs: Inputs::new::<Commands>(),
            workers: BTreeMap::from([(0, emitter.clone())]),
            emitter,
            tags,
            state_room,
            commands: PhantomData,
        })
    }

    /// An acceptor that asks `admit` about each client. What it accepts with arrives in
    /// [`Input::Joined`].
    ///
    /// The hook runs on the link's task, within [`Config::handshake_timeout`].
    ///
    /// ```
    /// # use subs_runtime::prelude::*;
    /// # #[derive(NetEvent)] #[broadcast] struct Dawn;
    /// # #[derive(EventSet)] enum Events { Dawn(Dawn) }
    /// struct Account(u64);
    ///
    /// let hub = Hub::<Events, NoCommands, Account>::new(Config::default())?;
    /// let acceptor = hub.acceptor_with(|applicant| async move {
    ///     match &applicant.token[..] {
    ///         b"open sesame" => Ok(Account(7)),
    ///         _ => Err(Refusal::new(CloseCode::UNAUTHORIZED, "unknown token")),
    ///     }
    /// });
    /// # Ok::<(), subs_runtime::ConfigError>(())
    /// ```
    pub fn acceptor_with<Verdict>(
        &self,
        admit: impl Fn(Applicant) -> Verdict + Send + Sync + 'static,
    ) -> Acceptor<Auth>
    where
        Verdict: Future<Output = Result<Auth, Refusal>> + Send + 'static,
    {
        Acceptor {
            lobby: Arc::clone(&self.lobby),
            admit: Arc::new(move |applicant| Box::pin(admit(applicant))),
        }
    }

    /// Sends `event`, at the end of this tick, to the sessions that its route names.
    ///
    /// An event that cannot be sent is dropped and counted; see [`drop_stats`](Self::drop_stats).
    #[inline]
    pub fn emit<E: ToClients>(&self, event: &E)
    where
        Events: Contains<E>,
    {
        self.emitter.emit(event);
    }

    /// Sends a `#[route_to_session]` event to `session` at the end of this tick.
    #[inline]
    pub fn emit_to<E: ToSession>(&self, session: SessionId, event: &E)
    where
        Events: Contains<E>,
    {
        self.emitter.emit_to(session, event);
    }

    /// A handle with which another thread or system emits.
    ///
    /// Within a tick, events are ordered by `worker` and then by call. The hub itself is worker 0.
    pub fn emitter(&mut self, worker: usize) -> Emitter<Events> {
        let new = || Emitter::new(Arc::clone(&self.tags), self.lobby.config.max_emit_bytes);
        self.workers.entry(worker).or_insert_with(new).clone()
    }

    /// Ends the tick: routes what was emitted, and hands each session at most one frame.
    ///
    /// It never waits on a link, and once its buffers have grown it does not allocate.
    pub fn tick(&mut self) -> TickReport {
        self.world.batches.resize_with(self.workers.len(), Default::default);
        for (worker, batch) in self.workers.values().zip(&mut self.world.batches) {
            worker.take_into(batch);
        }
        let report = self.world.run_tick(&self.lobby.config);
        for (worker, batch) in self.workers.values().zip(&mut self.world.batches) {
            worker.give_back(batch);
        }
        self.lobby.tick.store(self.world.tick, Relaxed);
        report
    }

    /// As [`tick`](Self::tick), but first calls `write` for each session that can take a frame
    /// now. What it writes arrives before the frame's events, as
    /// [`Incoming::State`](crate::Incoming::State).
    ///
    /// A slow client loses events. Send what it must not miss, such as health, as state: write
    /// what has changed since [`StateBlock::last_frame`], and a skipped client catches up. For
    /// that to hold, end every tick this way.
    pub fn tick_with_state(
        &mut self,
        mut write: impl FnMut(&Self, &mut StateBlock<'_>),
    ) -> TickReport {
        let mut states = std::mem::take(&mut self.world.states);
        for link in self.world.sessions.links() {
            match link {
                Some((mailbox, last_frame)) if mailbox.is_ready() => {
                    let write = |block: &mut StateBlock<'_>| write(self, block);
                    states.write(mailbox.session, last_frame, self.state_room, write);
                }
                _ => states.skip(),
            }
        }
        self.world.states = states;
        self.tick()
    }

    /// The number of the tick that is being built, which events emitted now will carry.
    pub fn current_tick(&self) -> u64 {
        self.world.tick
    }

    /// Closes `session` at the end of this tick. It gets the events that wait for it, then `code`
    /// and the first 123 bytes of `reason`. Its commands are dropped from now on, and its `Left`
    /// comes when the link has ended.
    pub fn kick(&mut self, session: SessionId, code: CloseCode, reason: &str) {
        self.world.sessions.kick(session, Closed::by_server(code, reason));
    }

    /// Runs a last tick and kicks everyone with [`CloseCode::SHUTDOWN`]. Later clients are refused.
    ///
    /// The future is ready when every link has ended, within [`Config::close_timeout`]. Each
    /// session's `Left` can then be taken as usual.
    pub fn shutdown(&mut self) -> Shutdown {
        for session in self.sessions().collect::<Vec<SessionId>>() {
            self.kick(session, CloseCode::SHUTDOWN, Shutdown::REASON);
        }
        self.tick();
        self.close_all()
    }

    /// The sessions whose `Joined` has been taken and whose `Left` has not.
    pub fn sessions(&self) -> impl Iterator<Item = SessionId> {
        self.world.sessions.ids()
    }

    /// Totals for the whole hub.
    pub fn stats(&self) -> HubStats {
        HubStats {
            sessions: self.world.sessions.len(),
            entities: self.world.entities.len(),
            failed_handshakes: self.lobby.failed_handshakes.load(Relaxed),
            failed_accepts: self.lobby.failed_accepts.load(Relaxed),
            ..self.world.ledger.hub
        }
    }

    /// Totals for one session, and its round-trip time.
    pub fn session_stats(&self, session: SessionId) -> Option<SessionStats> {
        self.world.sessions.stats(session)
    }

    /// Totals for each type of event, in the order of the set.
    pub fn event_stats(&self) -> &[EventStats] {
        &self.world.ledger.events
    }

    /// Totals for each type of command, in the order of the set.
    pub fn command_stats(&self) -> &[CommandStats] {
        &self.world.ledger.commands
    }

    /// Which events were dropped, why and how often, up to the last tick.
    pub fn drop_stats(&self) -> &[DropStats] {
        &self.world.ledger.drops
    }
}

impl<Events, Commands, Auth> Hub<Events, Commands, Auth> {
    /// Closes every link that is not closing yet, with no last frames.
    fn close_all(&mut self) -> Shutdown {
        let (mut mailboxes, shutdown) = self.lobby.shut_down();
        mailboxes.extend(self.inputs.inbox().newcomers());
        mailboxes.extend(self.world.sessions.links().flatten().map(|link| Arc::clone(link.0)));
        for mailbox in mailboxes {
            mailbox.close(
                Closed::by_server(CloseCode::SHUTDOWN, Shutdown::REASON),
                Farewell::default(),
            );
        }
        shutdown
    }

    pub(crate) fn lobby(&self) -> &Arc<Lobby<Auth>> {
        &self.lobby
    }

    /// Lets a session hear events before its `Joined` is taken.
    pub(crate) fn admit_early(&mut self, mailbox: Arc<Mailbox>) {
        self.world.sessions.admit(mailbox);
    }

    /// The entity of every net id, in order; `NONE` for one that ended before the first call.
    pub(crate) fn entity_history(&mut self) -> &[EntityId] {
        self.world.entities.history()
    }
}

impl<Events, Commands, Auth> Drop for Hub<Events, Commands, Auth> {
    fn drop(&mut self) {
        drop(self.close_all());
    }
}

impl<Events, Commands, Auth> fmt::Debug for Hub<Events, Commands, Auth> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        (formatter.debug_struct("Hub"))
            .field("tick", &self.world.tick)
            .field("sessions", &self.world.sessions.len())
            .finish_non_exhaustive()
    }
}
