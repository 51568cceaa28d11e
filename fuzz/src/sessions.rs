//! A real client and server with a session that can reattach. Each piece of the input is a step:
//! its first byte says what happens, and the rest is a message for one side or the other.

use std::time::Duration;

use subs_runtime::link::{LinkReceiver, LinkSender};
use subs_runtime::prelude::*;
use subs_runtime::{ClientBuilder, ClientCore, Request, tcp};
use tokio::time::{sleep, timeout};

use crate::{piece, pieces};

const TO_SERVER: u8 = 0;
const TO_CLIENT: u8 = 1;
/// The link is cut, and the client returns.
const CUT: u8 = 2;
/// Likewise, but the rest replaces the end of its `REATTACH`.
const FORGED_RETURN: u8 = 3;
/// Likewise, but the client gets the rest in place of the answer.
const FORGED_ANSWER: u8 = 4;
/// The client sends one of each command.
const PLAY: u8 = 5;

const MAX_STEPS: usize = 40;
const MILLISECOND: Duration = Duration::from_millis(1);

#[derive(NetEvent)]
#[broadcast]
#[net(reliable)]
pub struct Sold(pub u8);

#[derive(EventSet)]
pub enum Events {
    Sold(Sold),
}

#[derive(NetEvent)]
#[route_to_server(per_second = 3, reply = #[field(max = 8)] Result<EntityId, String>)]
pub struct Buy(pub u8);

#[derive(NetEvent)]
#[route_to_server(per_second = 2)]
#[net(unreliable)]
pub struct Steer(pub i8);

#[derive(EventSet)]
pub enum Commands {
    Buy(Request<Buy>),
    Steer(Steer),
}

/// What the game has seen of the session.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Presence {
    Absent,
    Attached,
    Detached,
}

pub fn run(input: &[u8]) {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build();
    runtime.expect("a runtime").block_on(converse(input));
}

async fn converse(input: &[u8]) {
    let config = Config::default().tick_rate(10).reattach_window(Duration::from_secs(1));
    let mut hub = Hub::<Events, Commands>::new(config.max_sessions(1)).expect("valid settings");
    let acceptor = hub.acceptor();
    let dial = || {
        let (near, far) = tokio::io::duplex(1 << 20);
        tokio::spawn(acceptor.serve(tcp::link(far)));
        tcp::link(near)
    };
    let mut client = ClientBuilder::<Events, Commands>::default().reconnect(true).into_core();
    let (mut link, mut presence, mut replies) = (dial(), Presence::Absent, Vec::new());
    exchange(&mut client, &mut link.sender, &mut link.receiver).await;
    for step in pieces(input).take(MAX_STEPS) {
        let Some((&what, rest)) = step.split_first() else { continue };
        if let CUT..=FORGED_ANSWER = what % 6 {
            client.link_ended("cut");
            client.reattach();
            link = dial();
        }
        match what % 6 {
            TO_SERVER => drop(link.sender.send(rest).await),
            TO_CLIENT | FORGED_ANSWER => client.receive(rest, Duration::ZERO),
            FORGED_RETURN => {
                let real = client.next_message().unwrap_or_default();
                let forged = [&real[..real.len().saturating_sub(rest.len())], rest].concat();
                drop(link.sender.send(&forged).await);
            }
            PLAY => {
                replies.push(client.request(&Buy(rest.len() as u8)));
                drop(client.send(&Steer(1)));
            }
            _ => {}
        }
        exchange(&mut client, &mut link.sender, &mut link.receiver).await;
        play(&mut hub, &mut presence);
        sleep(100 * MILLISECOND).await;
    }

    client.close();
    drop(link);
    assert!(replies.iter_mut().all(|reply| reply.try_take().is_some()), "a request never ends");
    for _ in 0..16 {
        sleep(Duration::from_secs(1)).await;
        play(&mut hub, &mut presence);
    }
    assert_eq!((presence, hub.stats().replay_bytes), (Presence::Absent, 0));
}

async fn exchange(
    client: &mut ClientCore<Events, Commands>,
    sender: &mut impl LinkSender,
    receiver: &mut impl LinkReceiver,
) {
    loop {
        while let Some(message) = client.next_message() {
            drop(sender.send(message).await);
        }
        let Ok(Ok(message)) = timeout(MILLISECOND, receiver.recv(1 << 20)).await else { return };
        client.receive(message, Duration::ZERO);
        while let Ok(Some(_)) = client.next_incoming() {}
        assert!(client.server_tick(Duration::ZERO).is_none_or(f64::is_finite));
    }
}

fn play(hub: &mut Hub<Events, Commands>, presence: &mut Presence) {
    while let Some(input) = hub.next_input() {
        *presence = match (input, *presence) {
            (Input::Joined { .. }, Presence::Absent) => Presence::Attached,
            (Input::Detached { .. }, Presence::Attached) => Presence::Detached,
            (Input::Reattached { .. }, Presence::Detached) => Presence::Attached,
            (Input::Left { .. }, Presence::Attached | Presence::Detached) => Presence::Absent,
            (
                Input::Command { command, seen_tick, .. },
                Presence::Attached | Presence::Detached,
            ) => {
                assert!(seen_tick < Some(hub.current_tick()), "a tick that was never sent");
                if let Commands::Buy(buy) = command
                    && buy.0 != 1
                {
                    hub.emit(&Sold(buy.0));
                    buy.reply(&Err("sold out".to_owned()));
                }
                *presence
            }
            _ => panic!("an input is out of turn while the session is {presence:?}"),
        };
    }
    hub.tick();
}

pub fn seeds() -> Vec<Vec<u8>> {
    let reattached = [&[FORGED_ANSWER, 14][..], &[7; 16], &[1, 0, 0, 0]].concat();
    let oddities: [&[u8]; 8] = [
        &[CUT],
        &[FORGED_RETURN, 1, 0, 0, 0],
        &reattached,
        // `TIMED_COMMANDS` with a request, and `LATEST_COMMAND`.
        &[TO_SERVER, 15, 1, 0, 9, 4],
        &[TO_SERVER, 16, 5, 1, 1, 0xff],
        // `COMMAND_ACK`, a `PONG` with a tick, and a frame with a reply and a refusal.
        &[TO_CLIENT, 17, 1, 0, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0],
        &[TO_CLIENT, 8, 1, 0, 0, 0, 9, 0, 0, 0, 0, 0, 0, 0],
        &[TO_CLIENT, 11, 1, 0, 0, 0, 4, 7, 0, 0, 0, 1, 4, 0, 7, 1, 9],
    ];
    let seed =
        |oddity: &[u8]| [&[PLAY][..], oddity, &[PLAY, 0], &[CUT], &[PLAY]].map(piece).concat();
    oddities.map(seed).into()
}

#[test]
fn the_seeds_and_random_damage_to_them_break_no_promise() {
    let mut rng = fastrand::Rng::with_seed(0);
    for seed in seeds() {
        run(&seed);
        for _ in 0..40 {
            let (mut damaged, at) = (seed.clone(), rng.usize(..seed.len()));
            damaged[at] = rng.u8(..20);
            run(&damaged);
        }
    }
}
