//! Runs a [`ServerCore`](super::core::ServerCore) on a link, as one tokio task. It has the session's only clock.
//!
//! A send and a receive are each a future that owns its half of the link, so neither waits on the
//! other and nothing needs a lock.

use std::future::poll_fn;
use std::io;
use std::pin::{Pin, pin};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{AcqRel, Relaxed, Release};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use tokio::time::sleep_until;

use super::core::{Read, Write};
use super::session::{Attached, LinkSide};
use crate::link::{DatagramSender, Demand, Link, LinkReceiver, LinkSender, RecvError};
use crate::util::lock;

/// One half of a link, and its message.
struct Half<T> {
    link: T,
    message: Vec<u8>,
    demand: Demand,
}

impl<T> Half<T> {
    fn new(link: T) -> Self {
        Self { link, message: Vec::new(), demand: Demand::new() }
    }

    fn cleared(mut self) -> Self {
        self.demand.recycle(&mut self.message);
        self
    }
}

async fn write<S: LinkSender>(mut half: Half<S>, write: Write) -> (Half<S>, io::Result<()>) {
    let result = match write {
        Write::Message => half.link.send(&half.message).await,
        Write::Close(closed) => {
            half.link.close(closed.code, closed.wire_reason()).await;
            Ok(())
        }
    };
    (half, result)
}

/// Gives `None` for a link that is drained.
async fn read<R: LinkReceiver>(
    mut half: Half<R>,
    read: Read,
) -> (Half<R>, Option<Result<(), RecvError>>) {
    let Read::Message(limit) = read else {
        half.link.drain().await;
        return (half, None);
    };
    // A link that is always ready must not keep the task's thread.
    tokio::task::coop::consume_budget().await;
    let result = half.link.recv(limit).await.map(|message| half.message.extend_from_slice(message));
    (half, Some(result))
}

/// The waker of all but the writing, so that a task that wakes for a frame need poll nothing else.
struct Signal {
    is_raised: AtomicBool,
    task: Mutex<Waker>,
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        self.is_raised.store(true, Release);
        let task = lock(&self.task).clone();
        task.wake();
    }
}

/// The output of the future, if there is one and it has ended.
fn poll_some<F: Future>(
    mut future: Pin<&mut Option<F>>,
    context: &mut Context<'_>,
) -> Option<F::Output> {
    let Poll::Ready(output) = future.as_mut().as_pin_mut()?.poll(context) else { return None };
    future.set(None);
    Some(output)
}

pub(super) async fn run<Auth: Send + 'static>(
    mut session: Attached<Auth>,
    link: Link<impl LinkSender, impl LinkReceiver, impl DatagramSender>,
) {
    drive(session.link_side(), link).await;
}

async fn drive<Auth>(
    session: &mut LinkSide<Auth>,
    link: Link<impl LinkSender, impl LinkReceiver, impl DatagramSender>,
) {
    let Link { sender, receiver, mut datagrams, .. } = link;
    let (mut sender, mut writing) = (Some(Half::new(sender)), pin!(None));
    let (mut receiver, mut reading) = (Some(Half::new(receiver)), pin!(None));
    let (core, origin) = (&mut session.core, session.origin);
    let (mut timer, mut timer_set_for) = (pin!(sleep_until(origin)), Duration::MAX);
    let mut task = Waker::noop().clone();
    let signal =
        Arc::new(Signal { is_raised: AtomicBool::new(true), task: Mutex::new(task.clone()) });
    let signal_waker = Waker::from(Arc::clone(&signal));
    core.watch_for_return(&Context::from_waker(&signal_waker));

    poll_fn(|context| {
        if !task.will_wake(context.waker()) {
            task.clone_from(context.waker());
            lock(&signal.task).clone_from(&task);
        }
        let signalled = &mut Context::from_waker(&signal_waker);
        let is_raised = signal.is_raised.load(Relaxed) && signal.is_raised.swap(false, AcqRel);
        core.set_time(origin.elapsed());
        if is_raised {
            core.poll_hub(signalled, |datagram| datagrams.try_send_unreliable(datagram));
        }
        // Writing goes first, so that a flood of input cannot use up the task's turn.
        let mut may_read = is_raised || receiver.is_some();
        loop {
            loop {
                if let Some(half) = &mut sender
                    && let Poll::Ready(next) = core.poll_write(context, &mut half.message)
                {
                    writing.set(sender.take().map(|half| write(half, next)));
                }
                let Some((half, result)) = poll_some(writing.as_mut(), context) else { break };
                core.written(result);
                sender = Some(half.cleared());
            }
            let mut has_read = false;
            while may_read {
                if receiver.is_some()
                    && let Poll::Ready(next) = core.poll_read(signalled)
                {
                    reading.set(receiver.take().map(|half| read(half, next)));
                }
                match poll_some(reading.as_mut(), signalled) {
                    Some((half, result)) => {
                        match result {
                            Some(result) => core.receive(result.map(|()| &half.message[..])),
                            None => core.drained(),
                        }
                        (receiver, has_read) = (Some(half.cleared()), true);
                    }
                    None => may_read = false,
                }
            }
            if core.is_done() {
                return Poll::Ready(());
            }
            if !has_read {
                break;
            }
        }
        let deadline = core.deadline();
        let is_moved = std::mem::replace(&mut timer_set_for, deadline) != deadline;
        if is_moved {
            timer.as_mut().reset(origin + deadline);
        }
        if (is_moved || is_raised) && timer.as_mut().poll(signalled).is_ready() {
            signal_waker.wake_by_ref();
        }
        Poll::Pending
    })
    .await;
}
