//! What comes in from the links: joins, commands and departures.

use std::net::SocketAddr;
use std::sync::PoisonError;
use std::time::Duration;

use super::hub::{Hub, Inputs};
use crate::codec::{Reader, varint};
use crate::schema::{self, EventSet, NoCommands, Route};
use crate::shared::LinkEvent;
use crate::stats::{Incident, SessionStats};
use crate::util::RateLimit;
use crate::wire::{CloseCause, CloseCode, Closed, SessionId};

/// After this many link events, a drain of `next_input` finishes those it has and fetches no more.
const EVENTS_PER_DRAIN: usize = 1024;

/// Something that a client did; see [`Hub::next_input`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input<Commands = NoCommands, Auth = ()> {
    /// A session has begun. It hears events from this tick on, with
    /// [`Interest::none`](crate::Interest::none).
    #[non_exhaustive]
    Joined {
        /// The new session.
        session: SessionId,
        /// What the admission hook made of its token.
        auth: Auth,
        /// Its address, where the link has one.
        peer: Option<SocketAddr>,
    },
    /// A session has sent a command.
    #[non_exhaustive]
    Command {
        /// The sender.
        session: SessionId,
        /// The command. Its entity ids are the game's, or `NONE` where they were stale.
        command: Commands,
    },
    /// A session has ended. It owns nothing now, and is in no group.
    #[non_exhaustive]
    Left {
        /// The session, whose id is stale from here on.
        session: SessionId,
        /// Why it ended.
        code: CloseCode,
        /// Who ended it.
        cause: CloseCause,
        /// Why, for people. It may be the client's text.
        reason: String,
        /// Its final totals.
        stats: SessionStats,
    },
}

impl<Events: EventSet, Commands: EventSet, Auth> Hub<Events, Commands, Auth> {
    /// The next thing that a client did, in order for each session. Call it until it gives `None`
    /// at the start of each tick; it runs dry even under a flood.
    ///
    /// Each `Joined` is followed by exactly one `Left`.
    pub fn next_input(&mut self) -> Option<Input<Commands, Auth>> {
        loop {
            let input = match self.next_link_event()? {
                LinkEvent::Joined { shared, peer, auth } => {
                    let session = shared.session;
                    self.state.admit(shared);
                    tracing::debug!(%session, ?peer, "session joined");
                    Some(Input::Joined { session, auth, peer })
                }
                LinkEvent::Commands { session, mut unread, cost, at } => {
                    let command = self.read_command(session, &mut unread, at);
                    if !unread.is_empty() {
                        self.inputs.queue().events.push_front(LinkEvent::Commands {
                            session,
                            unread,
                            cost,
                            at,
                        });
                    } else if let Some(sender) = self.state.sessions.get(session) {
                        sender
                            .outbox
                            .shared
                            .dequeue(cost, self.shared.config.max_inbound_bytes_per_second);
                    }
                    command.map(|command| Input::Command { session, command })
                }
                LinkEvent::Left { session, closed } => self.remove_session(session, closed),
            };
            if input.is_some() {
                return input;
            }
        }
    }

    fn next_link_event(&mut self) -> Option<LinkEvent<Auth>> {
        if self.inputs.queue().events.is_empty() && self.inputs.fetched < EVENTS_PER_DRAIN {
            self.shared.refill(self.inputs.queue());
            self.inputs.fetched += self.inputs.queue().events.len();
            while let Some((code, count)) = self.inputs.queue().failed_handshakes.pop_first() {
                self.state.metrics.note(Incident::FailedHandshake(code), count);
            }
        }
        let event = self.inputs.queue().events.pop_front();
        if event.is_none() {
            self.inputs.fetched = 0;
        }
        event
    }

    /// Takes one command off the front of `unread`. Gives `None` if it is dropped or malformed.
    fn read_command(
        &mut self,
        id: SessionId,
        unread: &mut std::ops::Range<usize>,
        at: Duration,
    ) -> Option<Commands> {
        let decoded = self.decode_command(unread.clone());
        unread.start = unread.end - decoded.as_ref().map_or(0, |(_, _, rest)| *rest);
        let session = self.state.sessions.get_mut(id)?;
        let (index, command, _) = match decoded {
            Ok(decoded) => decoded,
            Err(problem) => {
                session.commands_dropped += 1;
                self.state.sessions.kick(id, Closed::by_server(CloseCode::PROTOCOL_ERROR, problem));
                return None;
            }
        };
        if !session.outbox.is_open() {
            session.commands_dropped += 1;
            return None;
        }
        let stats = &mut self.state.metrics.commands[index];
        if let Route::Server { per_second: Some(per_second) } = Commands::DESCRIPTORS[index].route {
            session.rates.resize(Commands::DESCRIPTORS.len(), RateLimit::default());
            if !session.rates[index].allow(1, per_second.into(), at) {
                session.commands_dropped += 1;
                stats.over_rate += 1;
                let incident = Incident::OverRate(stats.name);
                self.state.metrics.note(incident, 1);
                return None;
            }
        }
        session.commands += 1;
        stats.received += 1;
        Some(command)
    }

    /// Gives the command's position in its set, the command, and how many bytes follow it.
    fn decode_command(
        &mut self,
        unread: std::ops::Range<usize>,
    ) -> Result<(usize, Commands, usize), String> {
        let Inputs { queue, command_of_tag, .. } = &mut self.inputs;
        let mut bytes = &queue.get_mut().unwrap_or_else(PoisonError::into_inner).bytes[unread];
        let tag = varint::read(&mut bytes).map_err(|cause| format!("a command's tag: {cause}"))?;
        let index = usize::try_from(tag).ok().and_then(|tag| command_of_tag.get(tag));
        let &index = index.ok_or_else(|| format!("no command has tag {tag}"))?;
        let resolve = |net_id| self.state.entities.named_by(net_id);
        let mut reader = Reader::with_entities(bytes, &resolve);
        let command =
            schema::decode(index, &mut reader, usize::MAX).map_err(|error| error.to_string())?;
        let rest = reader
            .finish()
            .map_err(|cause| format!("`{}`: {cause}", Commands::DESCRIPTORS[index].name))?;
        Ok((index, command, rest.len()))
    }

    fn remove_session(&mut self, id: SessionId, closed: Closed) -> Option<Input<Commands, Auth>> {
        let stats = self.state.remove(id)?;
        self.shared.free_slot(id);

        let Closed { code, cause, reason } = closed;
        if cause == CloseCause::Server && code != CloseCode::SHUTDOWN {
            self.state.metrics.note(Incident::Closed(code.get()), 1);
        }
        tracing::debug!(session = %id, %code, ?cause, ?reason, "session left");
        Some(Input::Left { session: id, code, cause, reason, stats })
    }
}
