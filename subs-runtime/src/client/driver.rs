//! The task that runs a [`ClientCore`] on a link, so that frames are acknowledged and pings
//! answered whether or not the game is looking.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::ClientCore;
use super::settings::Settings;
use crate::link::{DatagramSender, Link, LinkReceiver, LinkSender, RecvError};
use crate::schema::{Delivery, EventSet};
use crate::util::lock;
use crate::wire::{CloseCode, Closed};

pub(super) struct Shared<Events, Commands> {
    core: Mutex<ClientCore<Events, Commands>>,
    /// That of the link, if it has datagrams and any command is unreliable.
    pub datagrams: Mutex<Option<Box<dyn DatagramSender>>>,
    /// The zero of the core's clock.
    pub origin: Instant,
    /// Each is notified when its one waiter may have something to do.
    pub game: Notify,
    pub writer: Notify,
    pub reader: Notify,
    pub requests: Notify,
    closed: Notify,
}

impl<Events: EventSet, Commands: EventSet> Shared<Events, Commands> {
    pub(super) fn new(core: ClientCore<Events, Commands>) -> Self {
        let [game, writer, reader, requests, closed] = Default::default();
        let (core, datagrams, origin) = (Mutex::new(core), Mutex::default(), Instant::now());
        Self { core, datagrams, origin, game, writer, reader, requests, closed }
    }

    pub(super) fn core(&self) -> MutexGuard<'_, ClientCore<Events, Commands>> {
        lock(&self.core)
    }

    /// Changes the core in a way that may close it, and tells those who need to know.
    pub(super) fn update(&self, change: impl FnOnce(&mut ClientCore<Events, Commands>)) {
        let mut core = self.core();
        change(&mut core);
        let closed = core.closed().is_some();
        drop(core);
        self.game.notify_one();
        self.writer.notify_one();
        if closed {
            self.reader.notify_one();
            self.closed.notify_one();
        }
    }

    /// As `update`, for the end of a link, from which the wait for the next is counted.
    fn end_link(&self, end: impl FnOnce(&mut ClientCore<Events, Commands>)) {
        self.update(|core| {
            core.set_time(self.origin.elapsed());
            end(core);
        });
    }
}

/// Ends the session even if the task panics or its runtime stops.
struct EndOnDrop<Events: EventSet, Commands: EventSet>(Arc<Shared<Events, Commands>>);

impl<Events: EventSet, Commands: EventSet> Drop for EndOnDrop<Events, Commands> {
    fn drop(&mut self) {
        *lock(&self.0.datagrams) = None;
        self.0.update(|core| {
            core.stop_reattaching();
            core.link_ended("the link was dropped");
        });
    }
}

/// Runs the session on `link`, and then on each that `dial` opens.
pub(super) fn drive<Events: EventSet, Commands: EventSet, Dialing, S, R, D>(
    shared: Arc<Shared<Events, Commands>>,
    settings: Settings,
    link: Link<S, R, D>,
    mut dial: impl FnMut() -> Dialing + Send + 'static,
) -> impl Future<Output = ()> + Send + 'static
where
    Dialing: Future<Output = io::Result<Link<S, R, D>>> + Send,
    S: LinkSender,
    R: LinkReceiver,
    D: DatagramSender,
{
    let guard = EndOnDrop(shared);
    async move {
        let shared = &*guard.0;
        let links = async {
            let mut next = Some(link);
            while let Some(link) = next {
                run(shared, &settings, link).await;
                *lock(&shared.datagrams) = None;
                // Boxed, so that a client that never dials again has no room for it.
                next = Box::pin(dial_again(shared, &settings, &mut dial)).await;
            }
        };
        tokio::select! {
            biased;
            () = links => {}
            () = time_out_requests(shared) => {}
        }
    }
}

/// Gives `None` once the session has ended.
async fn dial_again<Events: EventSet, Commands: EventSet, Link, Dialing>(
    shared: &Shared<Events, Commands>,
    settings: &Settings,
    dial: &mut impl FnMut() -> Dialing,
) -> Option<Link>
where
    Dialing: Future<Output = io::Result<Link>>,
{
    loop {
        let due = shared.origin + shared.core().reattach_at()?;
        let attempt = async {
            sleep_until(due).await;
            timeout(settings.handshake_timeout, dial()).await?
        };
        let opened = tokio::select! {
            biased;
            () = shared.closed.notified() => return None,
            opened = attempt => opened,
        };
        match opened {
            Ok(link) => {
                shared.update(ClientCore::reattach);
                return Some(link);
            }
            Err(error) => shared.end_link(|core| core.link_ended(&error.to_string())),
        }
    }
}

async fn time_out_requests<Events: EventSet, Commands: EventSet>(
    shared: &Shared<Events, Commands>,
) {
    loop {
        // Every request has the same timeout, so a new one is never due before the others.
        let due = shared.core().next_request_deadline();
        match due.and_then(|due| shared.origin.checked_add(due)) {
            Some(due) => sleep_until(due).await,
            None => shared.requests.notified().await,
        }
        shared.core().set_time(shared.origin.elapsed());
    }
}

/// Returns when the link has ended.
async fn run<Events: EventSet, Commands: EventSet>(
    shared: &Shared<Events, Commands>,
    settings: &Settings,
    link: Link<impl LinkSender, impl LinkReceiver, impl DatagramSender>,
) {
    let Link { mut sender, mut receiver, datagrams, .. } = link;
    let has_use = Commands::DESCRIPTORS.iter().any(|of| of.delivery == Delivery::Unreliable);
    if has_use && datagrams.supports_unreliable() {
        *lock(&shared.datagrams) = Some(Box::new(datagrams));
    }
    let deadline = async {
        shared.closed.notified().await;
        sleep(settings.close_timeout).await;
    };
    let writing = async {
        // The server may have closed with its `KICK` still unread, so the reader has the last word.
        let Err(error) = write(shared, &mut sender).await else {
            return std::future::pending().await;
        };
        sleep(settings.close_timeout).await;
        shared.end_link(|core| core.link_ended(&error.to_string()));
    };
    tokio::select! {
        biased;
        () = deadline => {}
        () = writing => {}
        () = read(shared, settings, &mut receiver) => {}
    }
}

async fn write<Events: EventSet, Commands: EventSet>(
    shared: &Shared<Events, Commands>,
    sender: &mut impl LinkSender,
) -> io::Result<()> {
    let mut message = Vec::new();
    loop {
        message.clear();
        let closed: Option<Closed> = {
            let mut core = shared.core();
            message.extend_from_slice(core.next_message().unwrap_or_default());
            core.closed().cloned()
        };
        match closed {
            _ if !message.is_empty() => sender.send(&message).await?,
            Some(closed) => {
                sender.close(closed.code, closed.wire_reason()).await;
                return Ok(());
            }
            None => shared.writer.notified().await,
        }
    }
}

/// Returns when the server's side of the link has ended, or the session is detached.
async fn read<Events: EventSet, Commands: EventSet>(
    shared: &Shared<Events, Commands>,
    settings: &Settings,
    receiver: &mut impl LinkReceiver,
) {
    // The wait for a `WELCOME` has its limit in `connect`.
    let is_return = shared.core().session().is_some();
    let for_answer = if is_return { settings.handshake_timeout } else { Duration::MAX };
    loop {
        let (max_bytes, is_attached) = {
            let core = shared.core();
            if core.closed().is_some() {
                break;
            } else if core.reattach_at().is_some() {
                return;
            }
            (core.wants_messages().then(|| core.max_message_bytes()), core.is_attached())
        };
        let Some(max_bytes) = max_bytes else {
            shared.reader.notified().await;
            continue;
        };
        let patience = if is_attached { settings.silence_limit } else { for_answer };
        match timeout(patience, receiver.recv(max_bytes)).await {
            Ok(Ok(message)) => shared.update(|core| core.receive(message, shared.origin.elapsed())),
            Ok(Err(RecvError::TooLarge)) => shared.update(ClientCore::refuse_oversized),
            Ok(Err(RecvError::Malformed(problem))) => {
                shared.update(|core| core.fail(CloseCode::PROTOCOL_ERROR, problem))
            }
            Ok(Err(error @ RecvError::VersionMismatch)) => {
                let closed = Closed::by_server(CloseCode::VERSION_MISMATCH, error);
                return shared.update(|core| core.link_closed(closed));
            }
            Ok(Err(error)) => return shared.end_link(|core| core.link_ended(&error.to_string())),
            Err(_) => {
                shared.end_link(|core| core.fail(CloseCode::SILENT, "the server has gone silent"))
            }
        }
        tokio::task::coop::consume_budget().await;
    }
    // Lets the writer say its part before the end of the link can end the task.
    tokio::task::yield_now().await;
    receiver.drain().await;
}
