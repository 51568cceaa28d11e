//! A player's game: it reads its client once a step, sends commands, and reconnects.

use subs_runtime::prelude::*;
use subs_runtime::{ConnectError, RequestError, SendError};
use tokio::task::JoinHandle;

use crate::connection::Connection;
use crate::events::{Ask, Commands, Events, Order, Steer, padding};
use crate::game::Emitted;
use crate::trace::{Seen, Trace};

pub(crate) type GameClient = Client<Events, Commands>;

#[derive(Default)]
pub(crate) enum Presence {
    #[default]
    Offline,
    Connecting(JoinHandle<Result<GameClient, ConnectError>>),
    Online(GameClient),
}

#[derive(Default)]
pub(crate) struct Player {
    pub presence: Presence,
    /// The id of its latest connection.
    pub connection: Option<usize>,
    /// How many more steps it leaves its client unread.
    pub nap: u32,
    pub has_small_inbox: bool,
    /// How many answers it has asked for on this connection.
    pub questions: u32,
}

impl Player {
    pub(crate) async fn read(
        &mut self,
        connection: &mut Connection,
        emitted: &[Emitted],
        trace: &Trace,
    ) {
        if let Presence::Connecting(task) = &mut self.presence
            && task.is_finished()
        {
            match task.await.unwrap() {
                Ok(client) => self.presence = Presence::Online(client),
                Err(ConnectError::Closed(closed)) => {
                    trace.tell(format_args!("#{} could not connect: {closed}", connection.id));
                    connection.closed = Some(closed);
                    self.presence = Presence::Offline;
                }
                Err(other) => panic!("unexpected {other:?}"),
            }
        }
        self.nap = self.nap.saturating_sub(1);
        connection.poll_requests();
        while let (Presence::Online(client), 0) = (&mut self.presence, self.nap) {
            match client.try_recv() {
                Ok(Some(incoming)) => connection.on_incoming(incoming, emitted),
                Ok(None) => return connection.check_answers_in_order(emitted),
                Err(closed) => {
                    trace.tell(format_args!("#{}'s client: {closed}", connection.id));
                    assert_ne!(
                        closed.reason, "the link was dropped",
                        "the client's task has panicked"
                    );
                    assert!(
                        connection.is_garbled
                            || closed.cause != subs_runtime::CloseCause::Client
                            || closed.code == CloseCode::SESSION_EXPIRED
                                && connection.knows_it_is_detached,
                        "#{} gave up: {closed}",
                        connection.id
                    );
                    trace.count(Seen::StaleSnapshot, client.stats().stale_snapshots);
                    trace.count(Seen::DatagramOverInbox, client.stats().datagrams_dropped);
                    connection.closed = Some(closed);
                    self.presence = Presence::Offline;
                }
            }
        }
    }

    pub(crate) fn ask(&self, connection: &mut Connection) {
        let Presence::Online(client) = &self.presence else { return };
        let (serial, mut reply) =
            (connection.orders_sent, client.request(&Ask(connection.orders_sent)));
        match reply.try_take() {
            None => {
                connection.orders_sent += 1;
                connection.requests.open.insert(serial, reply);
            }
            Some(Err(RequestError::NotSent(SendError::Closed(_)) | RequestError::TooMany)) => {}
            other => panic!("unexpected {other:?}"),
        }
    }

    pub(crate) fn steer(&self, connection: &mut Connection) {
        if let Presence::Online(client) = &self.presence {
            connection.steers_sent +=
                u32::from(client.send(&Steer(connection.steers_sent + 1)).is_ok());
        }
    }

    pub(crate) fn order(&mut self, connection: &mut Connection, wants_answer: bool, len: usize) {
        let Presence::Online(client) = &self.presence else {
            return;
        };
        let serial = connection.orders_sent;
        match client.send(&Order { serial, wants_answer, padding: padding(serial, len) }) {
            Ok(()) => {
                connection.orders_sent += 1;
                self.questions += u32::from(wants_answer);
            }
            Err(SendError::Closed(_)) => {}
            Err(other) => panic!("unexpected {other:?}"),
        }
    }
}
