//! Checks on a link that carries a session of a real hub.

use std::sync::Arc;
use std::time::Duration;

use super::check::{End, MAX_BUFFERED_BYTES, Outcome, PATIENCE, failed};
use super::rig::{Ballast, Events, Gate, Heard, Mishap, Numbered, Rig, Snapshot};
use super::rig::{MAX_MESSAGE_BYTES, config, hear_out, rigged};
use crate::link::{DatagramSender, LinkSender};
use crate::wire::message::{self, PING};
use crate::wire::version::MAJOR;
use crate::wire::{CloseCause, CloseCode};
use crate::{Client, Incoming, Input};

const BANNED: CloseCode = CloseCode::game(4321);

fn ballast() -> Ballast {
    Ballast(vec![7; 32 << 10].into())
}

async fn connect(rig: &mut Rig, client: impl End) -> Outcome<Client<Events>> {
    let builder = Client::builder().close_timeout(2 * PATIENCE);
    let client = builder.connect(client.into_link()).await;
    let client = client.map_err(failed("connecting"))?;
    rig.joined().map(|_| client)
}

/// Runs the game, which emits `each_tick`, until the client has an event.
async fn next_event(
    rig: &mut Rig,
    client: &mut Client<Events>,
    each_tick: impl Fn(&Rig),
) -> Outcome<Events> {
    loop {
        match client.try_recv().map_err(failed("the client"))? {
            Some(Incoming::Event { event, .. }) => return Ok(event),
            Some(other) => return Err(format!("{other:?} came in place of an event")),
            None => each_tick(rig),
        }
        rig.tick().await;
    }
}

/// When the peer stops reading, the hub skips the session and then closes it as stalled.
/// Acknowledgements play no part: only the link can tell the hub.
pub(super) async fn back_pressure(server: impl End, client: impl End) -> Outcome {
    let hasty =
        config().stall_limit(Duration::from_millis(200)).close_timeout(Duration::from_millis(1));
    let (mut rig, mut client) = (Rig::serve(hasty, server)?, client.into_link());
    rig.greet(&mut client.sender, &mut client.receiver).await?;
    loop {
        if let Some(Input::Left { code, reason, .. }) = rig.hub.next_input() {
            ensure!(
                code == CloseCode::STALLED,
                "a peer that does not read was closed with {code}, {reason:?}"
            );
            return Ok(());
        }
        rig.hub.emit(&ballast());
        rig.tick().await;
        let taken = rig.traffic().bytes;
        ensure!(
            taken <= MAX_BUFFERED_BYTES as u64,
            "it took {taken} bytes for a peer that does not read, so the hub cannot see a slow client"
        );
    }
}

/// No frame is made while one is being sent, and what waited then comes in order.
pub(super) async fn one_send_in_flight(server: impl End, client: impl End) -> Outcome {
    const EVENTS: u32 = 20;
    let gate = Arc::new(Gate::default());
    let mut rig = Rig::serve(config(), rigged(server, Mishap::Hold(Arc::clone(&gate))))?;
    let mut client = connect(&mut rig, client).await?;
    for number in 0..EVENTS {
        rig.hub.emit(&Numbered(number));
        rig.tick().await;
    }
    gate.reached.notified().await;
    let frames = rig.traffic().frames;
    ensure!(frames == 1, "{frames} frames were made during one send");
    gate.opened.notify_one();
    for number in 0..EVENTS {
        let event = next_event(&mut rig, &mut client, |_| {}).await?;
        ensure!(
            matches!(event, Events::Numbered(Numbered(got)) if got == number),
            "{event:?} came in place of event {number}"
        );
    }
    Ok(())
}

/// The link ends for the hub and for the peer, who gets nothing more.
async fn spoil_a_send(server: impl End, client: impl End, mishap: Mishap) -> Outcome {
    let gate = match &mishap {
        Mishap::Hold(gate) => Some(Arc::clone(gate)),
        Mishap::Fail | Mishap::Panic => None,
    };
    let mut rig = Rig::serve(config(), rigged(server, mishap))?;
    let mut client = client.into_link();
    rig.greet(&mut client.sender, &mut client.receiver).await?;
    rig.hub.emit(&Numbered(0));
    rig.hub.tick();
    if let Some(gate) = gate {
        gate.reached.notified().await;
        rig.task.abort();
    }
    let heard = hear_out(&mut client.sender, &mut client.receiver).await?;
    ensure!(heard == Heard::default(), "the peer still got {heard:?}");
    rig.ends_once(CloseCode::LINK_FAILED, CloseCause::Link).await
}

pub(super) async fn failed_send(server: impl End, client: impl End) -> Outcome {
    spoil_a_send(server, client, Mishap::Fail).await
}

pub(super) async fn panicking_send(server: impl End, client: impl End) -> Outcome {
    if cfg!(panic = "abort") {
        return Ok(());
    }
    spoil_a_send(server, client, Mishap::Panic).await
}

pub(super) async fn cancelled_send(server: impl End, client: impl End) -> Outcome {
    spoil_a_send(server, client, Mishap::Hold(Arc::default())).await
}

/// The last frame comes, then one `KICK` with its reason cut between characters, then the end.
async fn kick_a_peer_that_sends(server: impl End, client: impl End, messages: usize) -> Outcome {
    let (mut rig, mut client) = (Rig::serve(config(), server)?, client.into_link());
    let session = rig.greet(&mut client.sender, &mut client.receiver).await?;
    rig.hub.emit(&ballast());
    // Byte 123 falls inside the 31st die.
    rig.hub.kick(session, BANNED, &"🎲".repeat(40));
    rig.hub.kick(session, CloseCode::KICKED, "a second kick");
    rig.hub.tick();
    let expected = Heard { frames: 1, kick: Some((BANNED, "🎲".repeat(30))) };

    let input = [PING; MAX_MESSAGE_BYTES];
    for _ in 0..messages {
        // A link that cannot stay half open may fail here, but must not lose the `KICK`.
        if client.sender.send(&input).await.is_err() {
            break;
        }
    }
    let heard = hear_out(&mut client.sender, &mut client.receiver).await?;
    ensure!(heard == expected, "the peer got {heard:?}, not {expected:?}");
    rig.ends_once(BANNED, CloseCause::Server).await
}

pub(super) async fn kick(server: impl End, client: impl End) -> Outcome {
    kick_a_peer_that_sends(server, client, 0).await
}

/// The peer sends more than the link can buffer before it reads anything.
pub(super) async fn kick_with_unread_input(server: impl End, client: impl End) -> Outcome {
    kick_a_peer_that_sends(server, client, 2 * MAX_BUFFERED_BYTES / MAX_MESSAGE_BYTES).await
}

/// The `KICK` arrives although the refused message is never read as one.
pub(super) async fn kick_for_oversize(server: impl End, client: impl End) -> Outcome {
    let (mut rig, mut client) = (Rig::serve(config(), server)?, client.into_link());
    rig.greet(&mut client.sender, &mut client.receiver).await?;
    // As above, this may fail.
    let _ = client.sender.send(&vec![PING; MAX_BUFFERED_BYTES]).await;
    let heard = hear_out(&mut client.sender, &mut client.receiver).await?;
    let code = CloseCode::MESSAGE_TOO_LARGE;
    ensure!(
        matches!(heard.kick, Some((got, _)) if got == code),
        "the peer got {heard:?}, not a KICK with {code}"
    );
    rig.ends_once(code, CloseCause::Server).await
}

/// A client of another major version gets the end and no `KICK`, and is never a session.
pub(super) async fn version_mismatch(server: impl End, client: impl End) -> Outcome {
    let (mut rig, mut client) = (Rig::serve(config(), server)?, client.into_link());
    let mut hello = message::hello(0, &[]);
    let major = hello.len() - 2;
    hello[major] = MAJOR + 1;
    let sent = client.sender.send(&hello).await;
    sent.map_err(failed("the HELLO"))?;
    let heard = hear_out(&mut client.sender, &mut client.receiver).await?;
    ensure!(heard == Heard::default(), "the peer got {heard:?}");
    let inputs = rig.last_inputs().await;
    ensure!(inputs.is_empty(), "the hub heard {inputs:?}");
    Ok(())
}

/// A client's `BYE` arrives before its close.
pub(super) async fn goodbye(server: impl End, client: impl End) -> Outcome {
    let mut rig = Rig::serve(config(), server)?;
    connect(&mut rig, client).await?.close().await;
    rig.ends_once(CloseCode::NORMAL, CloseCause::Client).await
}

pub(super) async fn dropped_client(server: impl End, client: impl End) -> Outcome {
    let (mut rig, mut client) = (Rig::serve(config(), server)?, client.into_link());
    rig.greet(&mut client.sender, &mut client.receiver).await?;
    drop(client);
    rig.ends_once(CloseCode::LINK_FAILED, CloseCause::Link).await
}

/// Snapshots come as datagrams just where the link has them. One is
/// emitted each tick, since any may be lost.
pub(super) async fn snapshots(server: impl End, client: impl End) -> Outcome {
    let server = server.into_link();
    let supported = server.datagrams.supports_unreliable();
    let mut rig = Rig::serve(config(), server)?;
    let mut client = connect(&mut rig, client).await?;
    let event = next_event(&mut rig, &mut client, |rig| rig.hub.emit(&Snapshot(9))).await?;
    ensure!(
        matches!(event, Events::Snapshot(Snapshot(9))),
        "{event:?} came in place of the snapshot"
    );
    let datagrams = client.stats().datagrams;
    ensure!(
        supported == (datagrams > 0),
        "{datagrams} datagrams came, and `supports_unreliable` is {supported}"
    );
    Ok(())
}
