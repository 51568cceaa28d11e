//! Runs one session's link: pushes the hub's frames out, takes the client's messages in, and
//! closes in good order.
//!
//! It is one task with three parts, so that none waits on another: the writer, the reader, and
//! the watch, which has the timer and the datagrams.

use std::future::poll_fn;
use std::io;
use std::pin::pin;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::liveness::Liveness;
use crate::config::Config;
use crate::link::{DatagramSender, Link, LinkReceiver, LinkSender, RecvError};
use crate::shared::{Datagrams, Frame, Port};
use crate::util::lock;
use crate::wire::message::{self, KICK, NUMBERED_LEN};
use crate::wire::server_side::{self, FromClient};
use crate::wire::{CloseCause, CloseCode, Closed};

/// How long a link is still read after a send has failed.
const LAST_WORDS: Duration = Duration::from_millis(250);

struct Connection<Auth> {
    port: Port<Auth>,
    origin: Instant,
    /// Only this task locks it; the mutex lets its parts share it and stay `Send`.
    state: Mutex<State>,
}

struct State {
    liveness: Liveness,
    /// Set once, by whichever part first has a reason to close.
    ending: Option<Closed>,
    /// When `ending` was set.
    ended_at: Duration,
    task: Waker,
}

enum Outgoing {
    Ping([u8; NUMBERED_LEN]),
    Frame(Frame),
    End(Closed),
}

pub(super) async fn run<Auth>(
    port: Port<Auth>,
    link: Link<impl LinkSender, impl LinkReceiver, impl DatagramSender>,
) {
    let state = State {
        liveness: Liveness::default(),
        ending: None,
        ended_at: Duration::ZERO,
        task: Waker::noop().clone(),
    };
    let mut connection = Connection { port, origin: Instant::now(), state: Mutex::new(state) };
    // The link is dropped before the port, so that it has really ended when the hub hears so.
    let Link { sender, receiver, datagrams, .. } = link;
    tokio::select! {
        biased;
        () = connection.watch(datagrams) => {}
        () = connection.exchange(sender, receiver) => {}
    }
    let ending = lock(&connection.state).ending.take();
    connection.port.set_ending(ending);
}

/// How a connection ends when receiving fails.
pub(super) fn ending_for(error: &RecvError, limit: usize) -> Closed {
    match error {
        RecvError::TooLarge => Closed::by_server(
            CloseCode::MESSAGE_TOO_LARGE,
            format_args!("a message of over {limit} bytes"),
        ),
        RecvError::Malformed(problem) => Closed::by_server(CloseCode::PROTOCOL_ERROR, problem),
        RecvError::Ended | RecvError::VersionMismatch | RecvError::Io(_) => Closed::by_link(error),
    }
}

pub(super) fn unknown_kind(kind: u8) -> Closed {
    Closed::by_server(CloseCode::PROTOCOL_ERROR, format_args!("unknown message kind {kind}"))
}

/// Offers every datagram, starting at `first`, and gives how many were refused. The next tick
/// starts where the refusals began, so that a full link does not always cost the same snapshots.
fn offer(datagrams: &Datagrams, first: &mut usize, sender: &mut impl DatagramSender) -> usize {
    let Some(start) = first.checked_rem(datagrams.len()) else {
        return 0;
    };
    let numbered = || datagrams.iter().enumerate();
    let mut refused = (numbered().skip(start).chain(numbered().take(start)))
        .filter(|(_, datagram)| !sender.try_send_unreliable(datagram));
    let first_refused = refused.next().map(|(index, _)| index);
    *first = first_refused.unwrap_or(0);
    first_refused.map_or(0, |_| 1 + refused.count())
}

impl<Auth> Connection<Auth> {
    fn config(&self) -> &Config {
        &self.port.hub.config
    }

    /// Changes the liveness at the present time, and passes its verdict on to the hub.
    fn update<R>(&self, change: impl FnOnce(&mut Liveness, Duration) -> R) -> R {
        let liveness = &mut lock(&self.state).liveness;
        let now = self.origin.elapsed();
        liveness.forgive_pause(self.config(), now);
        let result = change(liveness, now);
        self.port.shared.set_lag(liveness.lagging, liveness.overdue);
        result
    }

    /// Has every part look at the state again.
    fn nudge(&self) {
        lock(&self.state).task.wake_by_ref();
    }

    fn end(&self, closed: Closed) {
        self.port.shared.stop();
        let mut state = lock(&self.state);
        if state.ending.is_none() {
            state.ending = Some(closed);
            state.ended_at = self.origin.elapsed();
        }
        state.task.wake_by_ref();
    }

    fn ended_by(&self) -> Option<CloseCause> {
        lock(&self.state).ending.as_ref().map(|closed| closed.cause)
    }

    /// Returns when the time to close in good order has run out.
    async fn watch(&self, mut sender: impl DatagramSender) {
        let mut datagrams = Datagrams::default();
        let mut first = 0;
        let mut timer = pin!(sleep_until(self.origin));
        poll_fn(|context| {
            lock(&self.state).task.clone_from(context.waker());
            if let Poll::Ready(closed) = self.port.shared.poll_control(context, &mut datagrams) {
                self.end(closed);
            }
            let refused = offer(&datagrams, &mut first, &mut sender);
            self.port.shared.count_refused_datagrams(refused);
            datagrams.clear();

            while self.ended_by().is_none() {
                std::task::ready!(timer.as_mut().poll(context));
                match self.update(|liveness, now| liveness.on_timer(self.config(), now)) {
                    Ok(due) => timer.as_mut().reset(self.origin + due),
                    Err(closed) => self.end(closed),
                }
            }
            Poll::Ready(())
        })
        .await;
        sleep(self.config().close_timeout).await;
    }

    /// Returns when both directions have ended, or one has broken.
    async fn exchange(&self, mut sender: impl LinkSender, mut receiver: impl LinkReceiver) {
        let mut writing = pin!(self.write(&mut sender));
        let mut reading = pin!(self.read(&mut receiver));
        // The writer goes first, so that a flood of input cannot use up the task's turn.
        tokio::select! {
            biased;
            written = &mut writing => match written {
                Ok(()) => reading.await,
                Err(error) => {
                    // The client's last commands and its `BYE` may be there to read.
                    self.port.shared.stop();
                    let _ = timeout(LAST_WORDS.min(self.config().close_timeout), reading).await;
                    self.end(Closed::by_link(error));
                }
            },
            () = &mut reading => if self.ended_by() != Some(CloseCause::Link) {
                let _ = writing.await;
            },
        }
    }

    async fn write(&self, sender: &mut impl LinkSender) -> io::Result<()> {
        self.send(sender, &self.port.welcome(), false).await?;
        let closed = loop {
            match poll_fn(|context| self.poll_outgoing(context)).await {
                Outgoing::Ping(message) => self.send(sender, &message, false).await?,
                Outgoing::Frame(frame) => {
                    self.send(sender, frame.bytes(), true).await?;
                    self.port.shared.frame_sent(frame);
                }
                Outgoing::End(closed) => break closed,
            }
        };
        if closed.cause == CloseCause::Server {
            self.write_last_frames(sender).await?;
            sender.send(&message::close(KICK, &closed)).await?;
        }
        sender.close(closed.code, closed.wire_reason()).await;
        Ok(())
    }

    /// Sends all that the hub has counted as delivered or lost, or else its count.
    async fn write_last_frames(&self, sender: &mut impl LinkSender) -> io::Result<()> {
        let Port { hub, shared, .. } = &self.port;
        hub.running_tick.ended().await;
        let waiting = shared.poll_frame(&Context::from_waker(Waker::noop()));
        if let Poll::Ready(frame) = waiting {
            sender.send(frame.bytes()).await?;
        }
        // On a slow link, the rest of the time is for the frame in flight and the `KICK`.
        let last_call = lock(&self.state).ended_at + self.config().close_timeout / 2;
        while self.origin.elapsed() <= last_call
            && let Some(frame) = shared.next_final_frame()
        {
            sender.send(frame.bytes()).await?;
        }
        match shared.last_losses() {
            0 => Ok(()),
            count => sender.send(&server_side::losses(hub.tick.load(Relaxed), count)).await,
        }
    }

    /// Needs no waker for the state: whoever changes that is in this task, and nudges it.
    fn poll_outgoing(&self, context: &Context<'_>) -> Poll<Outgoing> {
        let mut state = lock(&self.state);
        if let Some(message) = state.liveness.pings.next_message() {
            return Poll::Ready(Outgoing::Ping(message));
        }
        match self.port.shared.poll_frame(context) {
            Poll::Ready(frame) => Poll::Ready(Outgoing::Frame(frame)),
            Poll::Pending => state
                .ending
                .clone()
                .map_or(Poll::Pending, |closed| Poll::Ready(Outgoing::End(closed))),
        }
    }

    async fn send(
        &self,
        sender: &mut impl LinkSender,
        message: &[u8],
        is_frame: bool,
    ) -> io::Result<()> {
        self.update(|liveness, now| liveness.start_send(is_frame, now));
        sender.send(message).await?;
        self.update(|liveness, now| liveness.end_send(self.config(), now));
        Ok(())
    }

    /// Returns when the client's side of the link has ended.
    async fn read(&self, receiver: &mut impl LinkReceiver) {
        let limit = self.config().max_message_bytes;
        loop {
            self.wait_for_queue_room().await;
            let received = receiver.recv(limit).await.map_err(|error| ending_for(&error, limit));
            let broken = received.as_ref().is_err_and(|closed| closed.cause == CloseCause::Link);
            if self.ended_by().is_none()
                && let Err(closed) = received.and_then(|message| self.take(message))
            {
                self.end(closed);
            }
            if broken {
                return;
            }
            if self.ended_by().is_some() {
                return receiver.drain().await;
            }
            tokio::task::coop::consume_budget().await;
        }
    }

    /// Holds the client back while too many of its commands wait for the game.
    async fn wait_for_queue_room(&self) {
        let limit = self.config().max_inbound_bytes_per_second;
        poll_fn(|context| {
            if self.port.shared.poll_queue_room(context, limit).is_ready()
                || self.ended_by().is_some()
            {
                self.update(|liveness, now| liveness.listen_from(self.config(), now));
                return Poll::Ready(());
            }
            self.update(Liveness::stop_listening);
            Poll::Pending
        })
        .await;
    }

    fn take(&self, message: &[u8]) -> Result<(), Closed> {
        let config = self.config();
        self.update(|liveness, now| liveness.excuse_gap(config, now));
        let charge = |liveness: &mut Liveness, now| liveness.charge(message.len(), config, now);
        // An answer that was asked for is free, but not one with a load after its number.
        let is_bare = message.len() == NUMBERED_LEN;
        match FromClient::read(message)
            .map_err(|error| Closed::by_server(CloseCode::PROTOCOL_ERROR, error))?
        {
            FromClient::Ack(frames) => self.update(|liveness, now| {
                if liveness.acknowledge(frames, config, now)? && is_bare {
                    Ok(())
                } else {
                    charge(liveness, now)
                }
            }),
            FromClient::Pong(number) => self.update(|liveness, now| {
                let asked_for = liveness.on_pong(number, now);
                liveness.pings.round_trip().inspect(|&time| self.port.shared.set_round_trip(time));
                if asked_for && is_bare { Ok(()) } else { charge(liveness, now) }
            }),
            FromClient::Ping(number) => {
                self.nudge();
                self.update(|liveness, now| {
                    charge(liveness, now).map(|()| liveness.pings.on_ping(number))
                })
            }
            FromClient::Commands(commands) => {
                let now = self.update(|liveness, now| charge(liveness, now).map(|()| now))?;
                if !commands.is_empty() {
                    self.port.post_commands(commands, now);
                }
                Ok(())
            }
            FromClient::Bye(closed) => Err(closed),
            FromClient::Unknown(kind) => Err(unknown_kind(kind)),
            FromClient::Hello { .. } => {
                Err(Closed::by_server(CloseCode::PROTOCOL_ERROR, "a second HELLO"))
            }
        }
    }
}
