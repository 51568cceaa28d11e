//! A real hub with one session on the link under test.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use tokio::sync::Notify;
use tokio::task::JoinHandle;
use tokio::time::{Interval, MissedTickBehavior};

use super::check::{End, MAX_BUFFERED_BYTES, Outcome, PATIENCE, failed};
use crate::link::{Link, LinkReceiver, LinkSender};
use crate::wire::message::{self, FromServer, TICK};
use crate::wire::{CloseCause, CloseCode, Closed, SessionId, block};
use crate::{Config, EventSet, Hub, Input, NetEvent, Traffic, broadcast};

const TICK_RATE: u16 = 1000;
pub(super) const MAX_MESSAGE_BYTES: usize = 16 << 10;
const MAX_FRAME_BYTES: usize = 64 << 10;

#[derive(Debug, NetEvent)]
#[net(crate = crate, reliable)]
#[broadcast]
pub(super) struct Numbered(pub u32);

#[derive(Debug, NetEvent)]
#[net(crate = crate)]
#[broadcast]
pub(super) struct Ballast(#[field(max = 32_768)] pub Bytes);

#[derive(Debug, NetEvent)]
#[net(crate = crate, unreliable)]
#[broadcast]
pub(super) struct Snapshot(pub u32);

#[derive(Debug, EventSet)]
#[net(crate = crate)]
pub(super) enum Events {
    Numbered(Numbered),
    Ballast(Ballast),
    Snapshot(Snapshot),
}

/// No deadline passes before the check's own, so none can end a link that fails to end itself.
pub(super) fn config() -> Config {
    let never = 2 * PATIENCE;
    Config::default()
        .tick_rate(TICK_RATE)
        .max_message_bytes(MAX_MESSAGE_BYTES)
        .max_frame_bytes(MAX_FRAME_BYTES)
        // A flood that races a kick must not be closed for its rate first.
        .max_inbound_bytes_per_second(4 * MAX_BUFFERED_BYTES)
        .lag_limit(never)
        .stall_limit(never)
        .silence_limit(never)
        .handshake_timeout(never)
        .close_timeout(never)
}

pub(super) struct Rig {
    pub hub: Hub<Events>,
    /// Runs the server's end.
    pub task: JoinHandle<()>,
    clock: Interval,
}

impl Rig {
    pub(super) fn serve(config: Config, server: impl End) -> Outcome<Self> {
        let hub = Hub::new(config).map_err(failed("making a hub"))?;
        let task = tokio::spawn(hub.acceptor().serve(server.into_link()));
        let mut clock = tokio::time::interval(Duration::from_secs(1) / u32::from(TICK_RATE));
        clock.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Ok(Self { hub, task, clock })
    }

    /// Runs a tick when the next is due, as a game does.
    pub(super) async fn tick(&mut self) {
        self.clock.tick().await;
        self.hub.tick();
    }

    /// Shakes hands as a client that acknowledges nothing.
    pub(super) async fn greet(
        &mut self,
        sender: &mut impl LinkSender,
        receiver: &mut impl LinkReceiver,
    ) -> Outcome<SessionId> {
        let hello = message::hello(0, &[]);
        sender.send(&hello).await.map_err(failed("the HELLO"))?;
        let answer = receiver.recv(MAX_FRAME_BYTES).await;
        let answer = FromServer::read(answer.map_err(failed("the WELCOME"))?, block::SNAPSHOTS);
        ensure!(
            matches!(answer, Ok(FromServer::Welcome { .. })),
            "the answer to HELLO is no WELCOME"
        );
        self.joined()
    }

    pub(super) fn joined(&mut self) -> Outcome<SessionId> {
        match self.hub.next_input() {
            Some(Input::Joined { session, .. }) => Ok(session),
            other => Err(format!("after the WELCOME the hub has {other:?}")),
        }
    }

    pub(super) fn traffic(&self) -> Traffic {
        self.hub.stats().traffic
    }

    /// Waits for the link to end, and checks that the hub hears so once, and why.
    pub(super) async fn ends_once(mut self, code: CloseCode, cause: CloseCause) -> Outcome {
        let inputs = self.last_inputs().await;
        ensure!(
            matches!(inputs[..], [Input::Left { code: a, cause: b, .. }] if (a, b) == (code, cause)),
            "the hub should hear of one end, {code} by {cause:?}, but heard {inputs:?}"
        );
        Ok(())
    }

    pub(super) async fn last_inputs(&mut self) -> Vec<Input> {
        // Some checks make the task panic, or abort it.
        let _ = (&mut self.task).await;
        let mut inputs = Vec::new();
        for _ in 0..3 {
            inputs.extend(std::iter::from_fn(|| self.hub.next_input()));
            self.hub.tick();
        }
        inputs
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// What a client received up to the end of its link.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Heard {
    pub frames: usize,
    pub kick: Option<(CloseCode, String)>,
}

/// Reads to the end, and then ends the other direction, as a client does.
pub(super) async fn hear_out(
    sender: &mut impl LinkSender,
    receiver: &mut impl LinkReceiver,
) -> Outcome<Heard> {
    let mut heard = Heard::default();
    while let Ok(message) = receiver.recv(MAX_FRAME_BYTES).await {
        ensure!(heard.kick.is_none(), "a message came after the KICK");
        match FromServer::read(message, block::SNAPSHOTS).map_err(failed("reading a message"))? {
            FromServer::Tick { .. } => heard.frames += 1,
            FromServer::Kick(Closed { code, reason, .. }) => heard.kick = Some((code, reason)),
            _ => {}
        }
    }
    sender.close(CloseCode::NORMAL, "").await;
    Ok(heard)
}

/// What happens to the send of a session's first frame.
pub(super) enum Mishap {
    Fail,
    Panic,
    Hold(Arc<Gate>),
}

#[derive(Default)]
pub(super) struct Gate {
    pub reached: Notify,
    pub opened: Notify,
}

struct Rigged<S> {
    sender: S,
    mishap: Option<Mishap>,
}

pub(super) fn rigged(server: impl End, mishap: Mishap) -> impl End {
    let link = server.into_link();
    let sender = Rigged { sender: link.sender, mishap: Some(mishap) };
    Link::new(sender, link.receiver).with_datagrams(link.datagrams)
}

impl<S: LinkSender> LinkSender for Rigged<S> {
    async fn send(&mut self, message: &[u8]) -> io::Result<()> {
        match self.mishap.take_if(|_| message.first() == Some(&TICK)) {
            Some(Mishap::Fail) => return Err(io::Error::other("a planned failure")),
            // Unlike `panic!`, this prints nothing.
            Some(Mishap::Panic) => std::panic::resume_unwind(Box::new("a planned panic")),
            Some(Mishap::Hold(gate)) => {
                gate.reached.notify_one();
                gate.opened.notified().await;
            }
            None => {}
        }
        self.sender.send(message).await
    }

    async fn close(&mut self, code: CloseCode, reason: &str) {
        self.sender.close(code, reason).await;
    }
}
