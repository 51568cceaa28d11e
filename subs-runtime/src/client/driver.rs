//! The task that runs a [`ClientCore`] on a link, so that frames are acknowledged and pings
//! answered whether or not the game is looking.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

use super::ClientCore;
use super::settings::Settings;
use crate::link::{LinkReceiver, LinkSender, RecvError};
use crate::schema::EventSet;
use crate::util::lock;
use crate::wire::{CloseCode, Closed};

pub(super) struct Shared<Events, Commands> {
    core: Mutex<ClientCore<Events, Commands>>,
    /// Each is notified when its one waiter may have something to do.
    pub game: Notify,
    pub writer: Notify,
    pub reader: Notify,
    deadline: Notify,
}

impl<Events: EventSet, Commands: EventSet> Shared<Events, Commands> {
    pub(super) fn new(core: ClientCore<Events, Commands>) -> Self {
        Self {
            core: Mutex::new(core),
            game: Notify::new(),
            writer: Notify::new(),
            reader: Notify::new(),
            deadline: Notify::new(),
        }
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
            self.deadline.notify_one();
        }
    }
}

/// Ends the connection even if the task panics or its runtime stops.
struct EndOnDrop<Events: EventSet, Commands: EventSet>(Arc<Shared<Events, Commands>>);

impl<Events: EventSet, Commands: EventSet> Drop for EndOnDrop<Events, Commands> {
    fn drop(&mut self) {
        self.0.update(|core| core.link_ended("the link was dropped"));
    }
}

pub(super) fn drive<Events: EventSet + 'static, Commands: EventSet + 'static>(
    shared: Arc<Shared<Events, Commands>>,
    settings: Settings,
    mut sender: impl LinkSender,
    mut receiver: impl LinkReceiver,
) -> impl Future<Output = ()> + Send + 'static {
    let guard = EndOnDrop(shared);
    async move {
        let shared = &*guard.0;
        let deadline = async {
            shared.deadline.notified().await;
            sleep(settings.close_timeout).await;
        };
        let writing = async {
            // The server may have closed with its `KICK` still unread, so the reader has the last word.
            if let Err(error) = write(shared, &mut sender).await {
                sleep(settings.close_timeout).await;
                shared.update(|core| core.link_ended(&error.to_string()));
            }
            std::future::pending().await
        };
        tokio::select! {
            biased;
            () = deadline => {}
            () = writing => {}
            () = read(shared, &settings, &mut receiver) => {}
        }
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

/// Returns when the server's side of the link has ended.
async fn read<Events: EventSet, Commands: EventSet>(
    shared: &Shared<Events, Commands>,
    settings: &Settings,
    receiver: &mut impl LinkReceiver,
) {
    let origin = Instant::now();
    loop {
        let (max_bytes, is_welcomed) = {
            let core = shared.core();
            if core.closed().is_some() {
                break;
            }
            (core.wants_messages().then(|| core.max_message_bytes()), core.session().is_some())
        };
        let Some(max_bytes) = max_bytes else {
            shared.reader.notified().await;
            continue;
        };
        // No pings come before the `WELCOME`, and the wait for that has its own limit.
        let patience = if is_welcomed { settings.silence_limit } else { Duration::MAX };
        match timeout(patience, receiver.recv(max_bytes)).await {
            Ok(Ok(message)) => shared.update(|core| core.receive(message, origin.elapsed())),
            Ok(Err(RecvError::TooLarge)) => shared.update(ClientCore::refuse_oversized),
            Ok(Err(RecvError::Malformed(problem))) => {
                shared.update(|core| core.fail(CloseCode::PROTOCOL_ERROR, problem))
            }
            Ok(Err(error @ RecvError::VersionMismatch)) => {
                let closed = Closed::by_server(CloseCode::VERSION_MISMATCH, error);
                return shared.update(|core| core.link_closed(closed));
            }
            Ok(Err(error)) => return shared.update(|core| core.link_ended(&error.to_string())),
            Err(_) => {
                shared.update(|core| core.fail(CloseCode::SILENT, "the server has gone silent"))
            }
        }
        tokio::task::coop::consume_budget().await;
    }
    // Lets the writer say its part before the end of the link can end the task.
    tokio::task::yield_now().await;
    receiver.drain().await;
}
