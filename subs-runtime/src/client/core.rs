//! The client's side of the protocol, with no I/O and no clock.

use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use super::entities::HeldEntities;
use super::inbox::{Carrier, Inbox};
use super::incoming::Incoming;
use super::outbox::{Outbox, SendError};
use super::settings::Settings;
use super::stats::ClientStats;
use crate::codec::EntityId;
use crate::schema::{Catalog, Contains, Descriptor, EventSet, NoCommands, ToServer, Translation};
use crate::wire::message::{self, ACK, BYE, FromServer, MAX_CLOSE_LEN, MAX_TICK, Welcome};
use crate::wire::ping::Pings;
use crate::wire::version::MINOR;
use crate::wire::{CloseCode, Closed, Malformed, SessionId, block};

/// A client that does no I/O and reads no clock, for an engine with its own networking, or to
/// read recorded frames. Make one with [`ClientBuilder::into_core`](super::ClientBuilder::into_core).
///
/// 1. Give each message and datagram from the server to [`receive`](Self::receive), and the end
///    of the link to [`link_ended`](Self::link_ended).
/// 2. At the start and after every other call, send what [`next_message`](Self::next_message)
///    gives, until it gives `None`.
/// 3. Take events from [`next_incoming`](Self::next_incoming).
pub struct ClientCore<Events, Commands = NoCommands> {
    server: Option<Server>,
    closed: Option<Closed>,
    /// Until it is sent.
    hello: Option<Vec<u8>>,
    bye_due: bool,
    inbox: Inbox,
    outbox: Outbox,
    pings: Pings,
    acknowledged_frames: u64,
    /// Whether the server has asked for an `ACK` that it has not had.
    is_ack_wanted: bool,
    max_inbox_bytes: usize,
    max_outbox_bytes: usize,
    message: Vec<u8>,
    sets: PhantomData<fn() -> (Events, Commands)>,
}

struct Server {
    welcome: Welcome,
    translation: Translation,
    /// The newest tick heard of.
    tick: u64,
}

impl Server {
    /// The whole number of the nearest tick whose low 32 bits are `tick`.
    fn widen(&mut self, tick: u32) -> Result<u64, Malformed> {
        let ahead = tick.wrapping_sub(self.tick as u32).cast_signed();
        let tick = (self.tick.checked_add_signed(ahead.into()))
            .filter(|&tick| tick <= MAX_TICK)
            .ok_or(Malformed::Invalid("the tick"))?;
        self.tick = self.tick.max(tick);
        Ok(tick)
    }
}

impl<Events: EventSet, Commands: EventSet> ClientCore<Events, Commands> {
    pub(super) fn new(settings: &Settings) -> Self {
        let has_states = Events::DESCRIPTORS.iter().any(Descriptor::is_state);
        Self {
            server: None,
            closed: None,
            hello: Some(message::hello(MINOR, &settings.token)),
            bye_due: false,
            inbox: Inbox::new(has_states.then(|| HeldEntities::new(settings.max_entities))),
            outbox: Outbox::default(),
            pings: Pings::default(),
            acknowledged_frames: 0,
            is_ack_wanted: false,
            max_inbox_bytes: settings.max_inbox_bytes,
            max_outbox_bytes: settings.max_outbox_bytes,
            message: Vec::new(),
            sets: PhantomData,
        }
    }

    /// Takes one message or datagram from the server. `now` is the time since any fixed moment,
    /// and serves only to measure round trips.
    ///
    /// A malformed message closes the client; [`closed`](Self::closed) then says why.
    pub fn receive(&mut self, message: &[u8], now: Duration) {
        if self.closed.is_some() {
            return;
        }
        if message.len() > self.max_message_bytes() {
            return self.refuse_oversized();
        }
        match (FromServer::read(message, self.inbox.last_block()), &mut self.server) {
            (Err(error @ Malformed::Major(_)), _) => self.fail(CloseCode::VERSION_MISMATCH, error),
            (Err(error), _) => self.fail(CloseCode::PROTOCOL_ERROR, error),
            (Ok(FromServer::Kick(closed)), _) => self.closed = Some(closed),
            (Ok(FromServer::Welcome { welcome, catalog }), None) => {
                self.accept_welcome(welcome, catalog)
            }
            // A datagram can overtake the `WELCOME`.
            (Ok(FromServer::Unknown), _) | (Ok(FromServer::Datagram { .. }), None) => {}
            (Ok(_), None) => {
                self.fail(CloseCode::PROTOCOL_ERROR, "the first message is not WELCOME")
            }
            (Ok(FromServer::Welcome { .. }), Some(_)) => {
                self.fail(CloseCode::PROTOCOL_ERROR, "a second WELCOME")
            }
            (Ok(FromServer::Tick { tick, blocks, wants_ack }), Some(server)) => {
                self.is_ack_wanted |= wants_ack;
                self.inbox.stats.frames += 1;
                self.inbox.stats.bytes += message.len() as u64;
                match server.widen(tick) {
                    Ok(tick) => self.inbox.push(Carrier::Frame, tick, blocks),
                    Err(error) => self.fail(CloseCode::PROTOCOL_ERROR, error),
                }
            }
            (Ok(FromServer::Datagram { tick, blocks }), Some(server)) => {
                self.inbox.stats.datagrams += 1;
                self.inbox.stats.bytes += message.len() as u64;
                match server.widen(tick) {
                    Ok(_) if self.inbox_is_full() => self.inbox.stats.datagrams_dropped += 1,
                    Ok(tick) => self.inbox.push(Carrier::Datagram, tick, blocks),
                    Err(error) => self.fail(CloseCode::PROTOCOL_ERROR, error),
                }
            }
            (Ok(FromServer::AckRequest), Some(_)) => {
                self.is_ack_wanted = self.inbox.stats.frames != self.acknowledged_frames;
            }
            (Ok(FromServer::Ping(number)), Some(_)) => {
                self.pings.on_ping(number);
                // The server's pings are the client's timer.
                self.pings.ask(now);
            }
            (Ok(FromServer::Pong(number)), Some(_)) => {
                if let Some(sample) = self.pings.on_pong(number, now) {
                    self.pings.add_sample(sample);
                }
            }
        }
    }

    fn accept_welcome(&mut self, welcome: Welcome, catalog: &[u8]) {
        match Catalog::from_json(catalog).map(Translation::new::<Events, Commands>) {
            Ok(Ok(translation)) => {
                self.server = Some(Server { welcome, translation, tick: welcome.tick.get() })
            }
            Ok(Err(incompatible)) => self.fail(CloseCode::SCHEMA_MISMATCH, incompatible),
            Err(malformed) => self.fail(CloseCode::PROTOCOL_ERROR, malformed),
        }
    }

    /// The next thing that the server sent, or `None` if nothing waits.
    ///
    /// # Errors
    ///
    /// Once the connection has ended and all that came before has been taken.
    pub fn next_incoming(&mut self) -> Result<Option<Incoming<Events>>, Closed> {
        self.next_incoming_with(&|net_id| {
            if net_id == 0 { EntityId::NONE } else { EntityId::new(net_id) }
        })
    }

    /// `resolve` gives the entities in fields. That of an entry, change or exit stays a net id.
    pub(crate) fn next_incoming_with(
        &mut self,
        resolve: &dyn Fn(u64) -> EntityId,
    ) -> Result<Option<Incoming<Events>>, Closed> {
        match self.server.as_ref().map(|server| self.inbox.next(&server.translation, resolve)) {
            Some(Ok(Some(incoming))) => return Ok(Some(incoming)),
            Some(Err(closed)) => {
                self.inbox.discard();
                // It came before any close that is known, and must not hide behind one.
                self.bye_due |= self.closed.is_none();
                self.closed = Some(closed);
            }
            Some(Ok(None)) | None => {}
        }
        self.closed.clone().map_or(Ok(None), Err)
    }

    /// Queues a command. Its entity ids are those that events gave this client.
    ///
    /// # Errors
    ///
    /// See [`SendError`].
    pub fn send<C: ToServer>(&mut self, command: &C) -> Result<(), SendError>
    where
        Commands: Contains<C>,
    {
        self.send_with(command, |entity| if entity == EntityId::NONE { 0 } else { entity.get() })
    }

    pub(crate) fn send_with<C: ToServer>(
        &mut self,
        command: &C,
        net_id: impl Fn(EntityId) -> u64,
    ) -> Result<(), SendError>
    where
        Commands: Contains<C>,
    {
        if let Some(closed) = &self.closed {
            return Err(SendError::Closed(closed.clone()));
        }
        let server = self.server.as_ref().ok_or(SendError::NotWelcomed)?;
        self.outbox.push(
            Commands::INDEX,
            command,
            &server.translation,
            net_id,
            self.max_outbox_bytes,
        )
    }

    /// The next message to send to the server, if any is due.
    pub fn next_message(&mut self) -> Option<&[u8]> {
        self.message.clear();
        if self.closed.is_some() && !self.bye_due {
            return None;
        }
        if let Some(hello) = self.hello.take() {
            self.message = hello;
        } else if let Some(ping) = self.pings.next_message() {
            self.message.extend_from_slice(&ping);
        } else if self.owes_acknowledgement() {
            (self.acknowledged_frames, self.is_ack_wanted) = (self.inbox.stats.frames, false);
            self.message
                .extend_from_slice(&message::numbered(ACK, self.acknowledged_frames as u32));
        } else if let Some(server) = self.server.as_ref().filter(|_| !self.outbox.is_empty()) {
            self.outbox
                .write_message(server.welcome.max_message_bytes.get() as usize, &mut self.message);
        } else {
            self.message = message::close(BYE, self.closed.as_ref()?);
            self.bye_due = false;
        }
        Some(&self.message)
    }

    /// For a client that is open, whether `next_message` would give one.
    #[cfg(feature = "tcp")]
    pub(super) fn has_message(&self) -> bool {
        self.hello.is_some()
            || self.pings.has_message()
            || self.owes_acknowledgement()
            || !self.outbox.is_empty()
    }

    fn owes_acknowledgement(&self) -> bool {
        self.is_ack_wanted && !self.inbox_is_full()
    }

    pub(super) fn inbox_is_full(&self) -> bool {
        self.inbox.stats.inbox_bytes > self.max_inbox_bytes
    }

    /// Whether the link should be read. It should not while the inbox holds twice its limit.
    pub fn wants_messages(&self) -> bool {
        self.closed.is_some() || self.inbox.stats.inbox_bytes / 2 <= self.max_inbox_bytes
    }

    /// The largest message that the server may send now. Refuse a larger one on its prefix.
    pub fn max_message_bytes(&self) -> usize {
        let announced =
            self.server.as_ref().map(|server| server.welcome.max_frame_bytes.get() as usize);
        announced.unwrap_or(block::MAX_LEN).clamp(MAX_CLOSE_LEN, block::MAX_LEN)
    }

    /// Says goodbye, after the commands that wait. A second call does nothing.
    pub fn close(&mut self) {
        self.close_with(CloseCode::NORMAL, "");
    }

    /// As [`close`](Self::close), for a fault that only the caller can see, such as
    /// [`HANDSHAKE_TIMEOUT`](CloseCode::HANDSHAKE_TIMEOUT), [`SILENT`](CloseCode::SILENT) or
    /// [`MESSAGE_TOO_LARGE`](CloseCode::MESSAGE_TOO_LARGE). The first 123 bytes of `reason` travel.
    pub fn close_with(&mut self, code: CloseCode, reason: &str) {
        if self.closed.is_none() {
            self.fail(code, reason);
            // Nothing may follow a `HELLO` that has not been answered.
            self.bye_due = self.server.is_some();
        }
    }

    /// Tells the client that its link has ended, and why.
    pub fn link_ended(&mut self, reason: &str) {
        self.link_closed(match self.server {
            Some(_) => Closed::by_link(reason),
            None => Closed::by_link(format_args!(
                "{reason}, before any answer: it may be no subs server, or speak another major version"
            )),
        });
    }

    pub(super) fn link_closed(&mut self, closed: Closed) {
        self.bye_due = false;
        self.closed.get_or_insert(closed);
    }

    pub(super) fn refuse_oversized(&mut self) {
        let limit = self.max_message_bytes();
        self.fail(
            CloseCode::MESSAGE_TOO_LARGE,
            format_args!("the server sent a message of over {limit} bytes"),
        );
    }

    pub(super) fn fail(&mut self, code: CloseCode, reason: impl fmt::Display) {
        if self.closed.is_none() {
            self.closed = Some(Closed::by_client(code, reason));
            self.bye_due = true;
        }
    }

    /// How the connection ended, if it has. Events from before may still wait.
    pub fn closed(&self) -> Option<&Closed> {
        self.closed.as_ref()
    }

    /// This client's session, once the server has welcomed it.
    pub fn session(&self) -> Option<SessionId> {
        self.server.as_ref().map(|server| SessionId::from_wire(server.welcome.session.get()))
    }

    /// The server's ticks a second, once it has welcomed this client.
    pub fn tick_rate(&self) -> Option<u16> {
        self.server.as_ref().map(|server| server.welcome.tick_rate.get())
    }

    /// Totals, and the round-trip time.
    pub fn stats(&self) -> ClientStats {
        ClientStats { round_trip: self.pings.round_trip(), ..self.inbox.stats }
    }
}

impl<Events, Commands> fmt::Debug for ClientCore<Events, Commands> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("ClientCore").field("closed", &self.closed).finish_non_exhaustive()
    }
}
