//! Where a returning client finds its session.
//!
//! A session's link side has one owner at a time: a link's task, or this table while it has none.
//! A return waits for the old task to give it up, so nothing that task does later can touch it.

use std::any::Any;
use std::collections::{HashMap, VecDeque};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use subtle::ConstantTimeEq;

use super::datagrams::Datagrams;
use super::session::SessionShared;
use crate::util::{add_waiter, lock, register, wake};
use crate::wire::reattach::Secret;
use crate::wire::{CloseCode, Closed, SessionId};

#[derive(Default)]
pub(crate) struct Returns(Mutex<Table>);

#[derive(Default)]
struct Table {
    entries: HashMap<SessionId, Arc<ReturnEntry>>,
    /// Those that are kept only to tell their clients how they ended, oldest first.
    ended: VecDeque<SessionId>,
}

pub(crate) struct ReturnEntry {
    /// A return waits for the session.
    is_wanted: AtomicBool,
    state: Mutex<State>,
}

struct State {
    secret: Secret,
    /// Good until the client has shown that it has the new one.
    previous: Option<Secret>,
    owner: Owner,
    /// The returns that wait.
    waiters: Vec<Waker>,
}

enum Owner {
    Link(Option<Waker>),
    Parked(Box<dyn Any + Send>, Arc<SessionShared>),
    Ended(Closed),
}

fn unknown() -> Closed {
    let reason = "no session has that secret: the server may have restarted";
    Closed::by_server(CloseCode::UNKNOWN_SESSION, reason)
}

impl Returns {
    pub(crate) fn add(&self, session: SessionId, secret: Secret) -> Arc<ReturnEntry> {
        let state = State { secret, previous: None, owner: Owner::Link(None), waiters: Vec::new() };
        let entry =
            Arc::new(ReturnEntry { is_wanted: AtomicBool::new(false), state: Mutex::new(state) });
        lock(&self.0).entries.insert(session, Arc::clone(&entry));
        entry
    }

    pub(crate) fn find(
        &self,
        session: SessionId,
        secret: &Secret,
    ) -> Result<Arc<ReturnEntry>, Closed> {
        let entry = lock(&self.0).entries.get(&session).cloned().ok_or_else(unknown)?;
        lock(&entry.state).check(secret)?;
        Ok(entry)
    }

    /// Remembers how a session ended, along with the last `max_ended` others.
    pub(crate) fn end(&self, session: SessionId, closed: Closed, max_ended: usize) {
        let mut table = lock(&self.0);
        let entry = table.entries.get(&session).cloned();
        table.ended.push_back(session);
        if table.ended.len() > max_ended
            && let Some(oldest) = table.ended.pop_front()
        {
            table.entries.remove(&oldest);
        }
        drop(table);
        if let Some(entry) = entry {
            entry.hand_to(Owner::Ended(closed));
        }
    }
}

impl State {
    /// Tells whether `secret` is the newer of the two.
    fn check(&self, secret: &Secret) -> Result<bool, Closed> {
        let is = |ours: &Secret| bool::from(ours.0.ct_eq(&secret.0));
        let is_newer = is(&self.secret);
        match &self.owner {
            _ if !(is_newer | self.previous.as_ref().is_some_and(is)) => Err(unknown()),
            Owner::Ended(closed) => Err(closed.clone()),
            _ => Ok(is_newer),
        }
    }
}

impl ReturnEntry {
    fn hand_to(&self, owner: Owner) {
        let mut state = lock(&self.state);
        state.owner = owner;
        let waiters = std::mem::take(&mut state.waiters);
        drop(state);
        waiters.into_iter().for_each(Waker::wake);
    }

    /// The one that the client is to use next.
    pub(crate) fn secret(&self) -> Secret {
        lock(&self.state).secret
    }

    pub(crate) fn spend_previous_secret(&self) {
        lock(&self.state).previous = None;
    }

    /// Has `waker` woken when the session `is_wanted`.
    pub(crate) fn watch(&self, waker: &Waker) {
        if let Owner::Link(link) = &mut lock(&self.state).owner {
            register(link, waker);
        }
    }

    pub(crate) fn is_wanted(&self) -> bool {
        self.is_wanted.load(Acquire)
    }

    /// Keeps the session's link side for a return, or drops it once the hub closes the session.
    pub(crate) fn park(
        self: Arc<Self>,
        link_side: Box<dyn Any + Send>,
        shared: Arc<SessionShared>,
    ) {
        self.hand_to(Owner::Parked(link_side, shared));
        self.wake();
    }

    /// Takes the session's link side, once its link has given it up. `next` replaces the `secret`,
    /// unless an earlier return with it has done so.
    pub(crate) fn poll_take(
        &self,
        context: &Context<'_>,
        secret: &Secret,
        next: Secret,
    ) -> Poll<Result<Box<dyn Any + Send>, Closed>> {
        let mut state = lock(&self.state);
        let is_newer = state.check(secret)?;
        let link = match std::mem::replace(&mut state.owner, Owner::Link(None)) {
            Owner::Parked(link_side, _) => {
                if is_newer {
                    (state.secret, state.previous) = (next, Some(*secret));
                }
                self.is_wanted.store(false, Release);
                return Poll::Ready(Ok(link_side));
            }
            Owner::Link(link) => link,
            Owner::Ended(_) => unreachable!("`check` has refused it"),
        };
        self.is_wanted.store(true, Release);
        add_waiter(&mut state.waiters, context.waker());
        drop(state);
        wake(link);
        Poll::Pending
    }
}

/// Stands in for the link of a parked session, so that the hub's close ends it with no task.
impl Wake for ReturnEntry {
    fn wake(self: Arc<Self>) {
        let waker = Waker::from(Arc::clone(&self));
        let mut state = lock(&self.state);
        if let Owner::Parked(_, shared) = &state.owner
            && shared
                .poll_control(&Context::from_waker(&waker), &mut Datagrams::default())
                .is_ready()
        {
            let parked = std::mem::replace(&mut state.owner, Owner::Link(None));
            drop(state);
            drop(parked);
        }
    }
}
