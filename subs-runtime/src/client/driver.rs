//! The task that runs a [`ClientCore`] on a link, so that frames are acknowledged and pings
//! answered whether or not the game is looking.

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::task::{Poll, Waker};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::{Instant, Sleep, sleep};

use super::ClientCore;
use super::settings::Settings;
use crate::link::{Demand, LinkReceiver, LinkSender, RecvError};
use crate::schema::EventSet;
use crate::util::lock;
use crate::wire::{CloseCode, Closed};

pub(super) struct Shared<Events, Commands> {
    core: Mutex<ClientCore<Events, Commands>>,
    /// Notified when something may have come for the game.
    pub game: Notify,
    /// Set as the task starts. It is spawned by itself, so its waker never changes.
    task: OnceLock<Waker>,
}

impl<Events: EventSet, Commands: EventSet> Shared<Events, Commands> {
    pub(super) fn new(core: ClientCore<Events, Commands>) -> Self {
        Self { core: Mutex::new(core), game: Notify::new(), task: OnceLock::new() }
    }

    pub(super) fn core(&self) -> MutexGuard<'_, ClientCore<Events, Commands>> {
        lock(&self.core)
    }

    /// Changes the core in a way that may close it, and tells those who need to know.
    pub(super) fn update(&self, change: impl FnOnce(&mut ClientCore<Events, Commands>)) {
        let mut core = self.core();
        change(&mut core);
        let has_work = core.closed().is_some() || core.has_message();
        drop(core);
        self.game.notify_one();
        if has_work {
            self.wake_task();
        }
    }

    /// Call it when the core may have a message to send, or room for one, or has closed.
    pub(super) fn wake_task(&self) {
        self.task.get().inspect(|task| task.wake_by_ref());
    }

    /// For the task alone: it is [`wake_task`](Self::wake_task) that has it look again.
    fn until<T>(
        &self,
        mut look: impl FnMut(&mut ClientCore<Events, Commands>) -> Option<T>,
    ) -> impl Future<Output = T> {
        poll_fn(move |_| look(&mut self.core()).map_or(Poll::Pending, Poll::Ready))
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
        poll_fn(|context| Poll::Ready(shared.task.get_or_init(|| context.waker().clone()))).await;
        let deadline = async {
            shared.until(|core| core.closed().map(|_| ())).await;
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
    let (mut message, mut demand) = (Vec::new(), Demand::new());
    loop {
        demand.recycle(&mut message);
        let next = shared.until(|core| match core.next_message() {
            Some(next) => {
                message.extend_from_slice(next);
                Some(None)
            }
            None => core.closed().cloned().map(Some),
        });
        if let Some(closed) = next.await {
            sender.close(closed.code, closed.wire_reason()).await;
            return Ok(());
        }
        sender.send(&message).await?;
    }
}

/// Returns when the server's side of the link has ended.
async fn read<Events: EventSet, Commands: EventSet>(
    shared: &Shared<Events, Commands>,
    settings: &Settings,
    receiver: &mut impl LinkReceiver,
) {
    let origin = Instant::now();
    let mut timer = pin!(sleep(settings.silence_limit));
    loop {
        let (max_bytes, is_welcomed) = {
            let core = shared.core();
            if core.closed().is_some() {
                break;
            }
            (core.wants_messages().then(|| core.max_message_bytes()), core.session().is_some())
        };
        let Some(max_bytes) = max_bytes else {
            shared.until(|core| core.wants_messages().then_some(())).await;
            continue;
        };
        let received = tokio::select! {
            biased;
            received = receiver.recv(max_bytes) => Some(received),
            // No pings come before the `WELCOME`, and the wait for that has its own limit.
            () = silence(timer.as_mut(), settings.silence_limit), if is_welcomed => None,
        };
        match received {
            Some(Ok(message)) => shared.update(|core| core.receive(message, origin.elapsed())),
            Some(Err(RecvError::TooLarge)) => shared.update(ClientCore::refuse_oversized),
            Some(Err(RecvError::Malformed(problem))) => {
                shared.update(|core| core.fail(CloseCode::PROTOCOL_ERROR, problem))
            }
            Some(Err(error @ RecvError::VersionMismatch)) => {
                let closed = Closed::by_server(CloseCode::VERSION_MISMATCH, error);
                return shared.update(|core| core.link_closed(closed));
            }
            Some(Err(error)) => return shared.update(|core| core.link_ended(&error.to_string())),
            None => {
                shared.update(|core| core.fail(CloseCode::SILENT, "the server has gone silent"))
            }
        }
        tokio::task::coop::consume_budget().await;
    }
    // Lets the writer say its part before the end of the link can end the task.
    tokio::task::yield_now().await;
    receiver.drain().await;
}

/// Waits for `limit`, with a timer that ends no later. Moving that only when it has ended costs
/// less than a new one for each message.
async fn silence(mut timer: Pin<&mut Sleep>, limit: Duration) {
    let start = Instant::now();
    loop {
        timer.as_mut().await;
        match limit.saturating_sub(start.elapsed()) {
            Duration::ZERO => return,
            rest => timer.set(sleep(rest)),
        }
    }
}
