//! What the hub and all its links share: session ids, and the queue of inputs.

use std::collections::{BTreeMap, VecDeque};
use std::net::SocketAddr;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::shutdown::{LinkCount, LinkGuard};
use super::{Mailbox, Refusal, SEATS, Shelf, Shutdown};
use crate::hub::Config;
use crate::sync::lock;
use crate::wire::message::{self, Welcome};
use crate::wire::{CloseCode, Closed, SessionId};

/// What a client's message counts for against its limits: tiny ones cost work too.
pub(crate) fn message_cost(len: usize) -> usize {
    len.max(64)
}

pub(crate) enum Notice<Auth> {
    Joined {
        mailbox: Arc<Mailbox>,
        peer: Option<SocketAddr>,
        auth: Auth,
    },
    /// `unread` is in the inbox's `bytes`; `at` is on the link's clock.
    Commands {
        session: SessionId,
        unread: Range<usize>,
        cost: usize,
        at: Duration,
    },
    Left {
        session: SessionId,
        closed: Closed,
    },
}

/// Bounded by the limit on sessions, and by what each may have queued.
pub(crate) struct Inbox<Auth> {
    pub notices: VecDeque<Notice<Auth>>,
    pub bytes: Vec<u8>,
    /// How many with each close code, for the log.
    pub failed_handshakes: BTreeMap<u16, u64>,
}

impl<Auth> Inbox<Auth> {
    pub(crate) fn new() -> Self {
        Self { notices: VecDeque::new(), bytes: Vec::new(), failed_handshakes: BTreeMap::new() }
    }

    /// The sessions whose `Joined` has not been taken.
    pub(crate) fn newcomers(&self) -> impl Iterator<Item = Arc<Mailbox>> {
        self.notices.iter().filter_map(|notice| match notice {
            Notice::Joined { mailbox, .. } => Some(Arc::clone(mailbox)),
            _ => None,
        })
    }
}

pub(crate) struct Lobby<Auth> {
    pub config: Config,
    catalog: String,
    /// The tick that is being built.
    pub tick: AtomicU64,
    pub handshakes: AtomicUsize,
    /// Connections that are being told that there are too many handshakes.
    pub turning_away: AtomicUsize,
    pub failed_handshakes: AtomicU64,
    pub failed_accepts: AtomicU64,
    links: Arc<LinkCount>,
    desk: Mutex<Desk<Auth>>,
}

struct Desk<Auth> {
    inbox: Inbox<Auth>,
    /// The next id for each slot that has been given up.
    free: Vec<SessionId>,
    slots: usize,
    shelves: Vec<Arc<Shelf>>,
    shut_down: bool,
}

impl<Auth> Lobby<Auth> {
    pub(crate) fn new(config: Config, catalog: String) -> Self {
        Self {
            tick: AtomicU64::new(config.first_tick),
            config,
            catalog,
            handshakes: AtomicUsize::new(0),
            turning_away: AtomicUsize::new(0),
            failed_handshakes: AtomicU64::new(0),
            failed_accepts: AtomicU64::new(0),
            links: Arc::default(),
            desk: Mutex::new(Desk {
                inbox: Inbox::new(),
                free: Vec::new(),
                slots: 0,
                shelves: Vec::new(),
                shut_down: false,
            }),
        }
    }

    pub(super) fn join(
        &self,
        auth: Auth,
        peer: Option<SocketAddr>,
        has_datagrams: bool,
    ) -> Result<(Arc<Mailbox>, LinkGuard), Refusal> {
        let mut desk = lock(&self.desk);
        if desk.shut_down {
            return Err(Refusal::new(CloseCode::SHUTDOWN, Shutdown::REASON));
        }
        let session = match desk.free.pop() {
            Some(session) => session,
            None if desk.slots < self.config.max_sessions => {
                desk.slots += 1;
                SessionId::new(desk.slots as u32 - 1, 0)
            }
            None => return Err(Refusal::new(CloseCode::SERVER_FULL, "the server is full")),
        };
        if desk.shelves.len() * SEATS < desk.slots {
            desk.shelves.push(Arc::new(Shelf::new()));
        }
        let shelf = Arc::clone(&desk.shelves[session.slot() / SEATS]);
        let mailbox = Arc::new(Mailbox::new(session, shelf, has_datagrams));
        desk.inbox.notices.push_back(Notice::Joined { mailbox: Arc::clone(&mailbox), peer, auth });
        Ok((mailbox, self.links.enter()))
    }

    pub(crate) fn count_failed_handshake(&self, code: CloseCode) {
        self.failed_handshakes.fetch_add(1, Relaxed);
        let inbox = &mut lock(&self.desk).inbox;
        *inbox.failed_handshakes.entry(code.get()).or_default() += 1;
    }

    pub(super) fn welcome(&self, session: SessionId) -> Vec<u8> {
        let welcome = Welcome {
            session: session.get().into(),
            tick: self.tick.load(Relaxed).into(),
            tick_rate: self.config.tick_rate.into(),
            max_message_bytes: (self.config.max_message_bytes as u32).into(),
            max_frame_bytes: (self.config.max_frame_bytes as u32).into(),
        };
        message::welcome(&welcome, &self.catalog)
    }

    pub(super) fn post_commands(&self, mailbox: &Mailbox, commands: &[u8], at: Duration) {
        let cost = message_cost(commands.len());
        mailbox.enqueue(cost);
        let inbox = &mut lock(&self.desk).inbox;
        let unread = inbox.bytes.len()..inbox.bytes.len() + commands.len();
        inbox.bytes.extend_from_slice(commands);
        inbox.notices.push_back(Notice::Commands { session: mailbox.session, unread, cost, at });
    }

    pub(super) fn post_left(&self, session: SessionId, closed: Closed) {
        lock(&self.desk).inbox.notices.push_back(Notice::Left { session, closed });
    }

    /// Trades all that has come in for an inbox whose notices have been taken.
    pub(crate) fn refill(&self, inbox: &mut Inbox<Auth>) {
        inbox.bytes.clear();
        std::mem::swap(&mut lock(&self.desk).inbox, inbox);
    }

    pub(crate) fn free_slot(&self, session: SessionId) {
        let shelf = Arc::clone(&lock(&self.desk).shelves[session.slot() / SEATS]);
        shelf.vacate(session.slot());
        lock(&self.desk).free.push(session.successor());
    }

    /// Refuses all later sessions, and gives those that the hub has not seen yet.
    pub(crate) fn shut_down(&self) -> (Vec<Arc<Mailbox>>, Shutdown) {
        let mut desk = lock(&self.desk);
        desk.shut_down = true;
        (desk.inbox.newcomers().collect(), Shutdown::new(Arc::clone(&self.links)))
    }
}
