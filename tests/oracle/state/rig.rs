//! A real hub, and a far end for each session from which its frames can be taken.

use std::io::{self, Write as _};
use std::pin::Pin;
use std::sync::mpsc;
use std::task::{Context, Waker};
use std::time::Duration;

use subs_runtime::link::{Link, LinkReceiver, LinkSender, RecvError};
use subs_runtime::prelude::*;
use subs_runtime::{Everyone, Port, TickReport};

use super::script::{Action, Crowd, Limits, Viewpoint, Write};
use super::set::{ENCODINGS, Set, with_state};
use crate::events::{Party, Team};
use crate::script::{Circle, Player};
use crate::trial::interest;

pub(super) const SNAPSHOT_BYTES: usize = 24;

/// No clock may decide anything, and no backlog overflows.
pub(super) fn config(limits: Limits) -> Config {
    let never = Duration::from_secs(3600);
    Config::default()
        .first_tick(limits.first_tick)
        .log_ticks(limits.log_ticks)
        .max_frame_bytes(limits.frame_bytes)
        .max_state_bytes(limits.state_bytes)
        .max_snapshot_bytes(SNAPSHOT_BYTES)
        .max_backlog_bytes(1 << 24)
        .lag_limit(never)
        .stall_limit(never)
        .silence_limit(never)
}

/// What the game writes in `tick_with_state`.
pub(super) fn raw_state(limits: Limits, tick: u64) -> &'static [u8] {
    if limits.has_raw_state && tick.is_multiple_of(3) { b"raw" } else { b"" }
}

struct Collect(mpsc::Sender<Vec<u8>>);

impl LinkSender for Collect {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        self.0.send(message.to_vec()).map_err(io::Error::other)
    }

    async fn close(&mut self, _: CloseCode, _: &str) {}
}

/// Says hello, and then nothing.
struct Greet {
    hello: Vec<u8>,
    is_said: bool,
}

impl LinkReceiver for Greet {
    async fn recv(&mut self, _: usize) -> Result<&[u8], RecvError> {
        if std::mem::replace(&mut self.is_said, true) {
            std::future::pending::<()>().await;
        }
        Ok(&self.hello)
    }
}

enum End {
    Port(Port),
    /// Only a handshake makes a session of wire 1.0. Its connection runs when frames are asked for.
    Old(Pin<Box<dyn Future<Output = ()>>>, mpsc::Receiver<Vec<u8>>),
}

impl End {
    fn messages(&mut self) -> Vec<Vec<u8>> {
        match self {
            Self::Port(port) => std::iter::from_fn(|| port.consume_frame(<[u8]>::to_vec)).collect(),
            Self::Old(connection, sent) => {
                // It may yield between two steps.
                for _ in 0..4 {
                    let poll = connection.as_mut().poll(&mut Context::from_waker(Waker::noop()));
                    assert!(poll.is_pending());
                }
                sent.try_iter().collect()
            }
        }
    }
}

pub(super) struct Rig {
    pub hub: Hub<Set>,
    /// By player, as are `ends`.
    pub sessions: Vec<SessionId>,
    ends: Vec<Option<End>>,
}

/// Runs `$body` with `$group` bound to the real group of a `Circle`.
macro_rules! with_group {
    ($circle:expr, |$group:ident| $body:expr) => {
        match $circle {
            Circle::Party(id) => (|$group: Party| $body)(Party(id)),
            Circle::Team(id) => (|$group: Team| $body)(Team(id)),
        }
    };
}

/// The hub and an emitter have these methods alike, but share no trait.
macro_rules! write_to {
    ($target:expr, $entity:expr, $write:expr, $unset:ident) => {
        match $write {
            Write::Set(set) => with_state!(set, |state| $target.set($entity, state)),
            Write::Unset(set) => with_state!(set, |state| $unset($target, $entity, state)),
            Write::Move(at) => $target.place($entity, *at),
            Write::Teleport(to) => $target.place_in($entity, SpaceId::new(to.space), to.at),
        }
    };
}

fn unset_on_hub<S: subs_runtime::NetState>(hub: &mut Hub<Set>, entity: EntityId, _: &S)
where
    Set: Contains<S>,
{
    hub.unset::<S>(entity);
}

fn unset_on_emitter<S: subs_runtime::NetState>(emitter: &Emitter<Set>, entity: EntityId, _: &S)
where
    Set: Contains<S>,
{
    emitter.unset::<S>(entity);
}

fn with_margin(&(look, margin): &Viewpoint) -> Interest {
    interest(look).margin(margin)
}

impl Rig {
    pub(super) fn new(config: Config) -> Self {
        Self { hub: Hub::new(config).unwrap(), sessions: Vec::new(), ends: Vec::new() }
    }

    /// Gives the session's `WELCOME`.
    pub(super) fn join(&mut self, is_old: bool) -> Vec<u8> {
        let (end, welcome) = if is_old {
            let greet = Greet { hello: b"\x01subs\x01\x00".to_vec(), is_said: false };
            let (sender, sent) = mpsc::channel();
            let connection = self.hub.acceptor().serve(Link::new(Collect(sender), greet));
            let mut end = End::Old(Box::pin(connection), sent);
            let welcome = end.messages().remove(0);
            (end, welcome)
        } else {
            let port = self.hub.acceptor().open(()).unwrap();
            let welcome = port.welcome();
            (End::Port(port), welcome)
        };
        let input = self.hub.next_input();
        let Some(Input::Joined { session, .. }) = input else {
            panic!("{input:?} is no `Joined`");
        };
        assert_eq!(self.hub.next_input(), None);
        self.sessions.push(session);
        self.ends.push(Some(end));
        welcome
    }

    pub(super) fn leave(&mut self, player: Player) {
        self.ends[player] = None;
        let left = self.hub.next_input();
        assert!(
            matches!(left, Some(Input::Left { session, .. }) if session == self.sessions[player])
        );
        assert_eq!(self.hub.next_input(), None);
    }

    pub(super) fn frames(&mut self, player: Player) -> Vec<Vec<u8>> {
        let mut messages = self.ends[player].as_mut().unwrap().messages();
        messages.retain(|message| message[0] == crate::queue::TICK);
        messages
    }

    pub(super) fn act(&mut self, action: &Action) {
        let (hub, sessions, encodings) = (&mut self.hub, &self.sessions, ENCODINGS.get());
        match *action {
            Action::Kick(player) => hub.kick(sessions[player], CloseCode::KICKED, "out"),
            Action::Look(player, ref look) => hub.set_interest(sessions[player], with_margin(look)),
            Action::Looks(player, ref looks) => {
                hub.set_interests(sessions[player], looks.iter().map(with_margin));
            }
            Action::JoinGroup(player, circle) => {
                with_group!(circle, |group| hub.join_group(sessions[player], group));
            }
            Action::LeaveGroup(player, circle) => {
                with_group!(circle, |group| hub.leave_group(sessions[player], group));
            }
            Action::Write(entity, ref write) => write_to!(hub, entity, write, unset_on_hub),
            Action::WorkerWrite(worker, entity, ref write) => {
                // With gaps: only a worker's number may decide the order.
                let emitter = &hub.emitter(3 * worker);
                write_to!(emitter, entity, write, unset_on_emitter);
            }
            Action::Spawn(entity) => hub.spawn(entity),
            Action::Despawn(entity) => hub.despawn(entity),
            Action::SetOwner(entity, player) => hub.set_owner(entity, sessions[player]),
            Action::ClearOwner(entity) => hub.clear_owner(entity),
            Action::Hide(entity) => hub.hide(entity),
            Action::Unhide(entity) => hub.unhide(entity),
            Action::Show(entity, crowd) => match crowd {
                Crowd::Circle(circle) => with_group!(circle, |group| hub.show(entity, group)),
                Crowd::Everyone => hub.show(entity, Everyone),
                Crowd::Only(player) => hub.show(entity, sessions[player]),
            },
            Action::Unshow(entity, crowd) => match crowd {
                Crowd::Circle(circle) => with_group!(circle, |group| hub.unshow(entity, group)),
                Crowd::Everyone => hub.unshow(entity, Everyone),
                Crowd::Only(player) => hub.unshow(entity, sessions[player]),
            },
            Action::Emit(ref event) => event.emit(&hub.emitter(0)),
            Action::Join { .. } | Action::Leave(_) | Action::Stall(_) | Action::Resume(_) => {}
        }
        if let Action::Write(entity, Write::Set(state))
        | Action::WorkerWrite(_, entity, Write::Set(state)) = action
            && state.is_valid()
            && *entity != EntityId::NONE
        {
            assert_eq!(ENCODINGS.get() - encodings, u64::from(state.is_marked()), "{state:?}");
        }
    }

    pub(super) fn tick(&mut self, limits: Limits) -> TickReport {
        let (raw, encodings) = (raw_state(limits, self.hub.current_tick()), ENCODINGS.get());
        let report = if limits.has_raw_state {
            self.hub.tick_with_state(|_, block| block.write_all(raw).unwrap())
        } else {
            self.hub.tick()
        };
        assert_eq!(ENCODINGS.get(), encodings, "only `set` encodes a state");
        report
    }
}
