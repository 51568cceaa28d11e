//! 500 bots fight over loopback TCP, and a few of them read too slowly. At the end, each bot's
//! replica must match the server, and what the bots counted must equal what the hub counted.
//!
//! `cargo run --release --example battle`

mod bot;
mod events;
mod game;
mod replicas;
mod report;

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use subs_runtime::prelude::*;
use tokio::task::JoinSet;
use tokio::time::{Interval, MissedTickBehavior};

use bot::Pace;
use game::Game;
use replicas::Truth;

const BOTS: usize = 500;
const SLOW_BOTS: usize = 5;
const TICK_RATE: u16 = 30;
const SECONDS: u16 = 6;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    // Both ends of every connection are in this process, and the usual limit is 1,024 files.
    rlimit::increase_nofile_limit(4 * BOTS as u64)?;

    let config = Config::default().tick_rate(TICK_RATE).lag_limit(Duration::from_millis(500));
    let mut game = Game::new(Hub::new(config)?);
    let listener = subs_runtime::tcp::listen("127.0.0.1:0", game.hub.acceptor()).await?;

    let fighting = Arc::new(AtomicBool::new(true));
    let mut bots = JoinSet::new();
    for number in 0..BOTS {
        let pace = match number {
            ..SLOW_BOTS => Pace::SlowWhile(Arc::clone(&fighting)),
            _ => Pace::Prompt,
        };
        let client = bot::connect(listener.local_addr(), &pace).await?;
        bots.spawn(bot::play(client, pace));
    }
    println!(
        "{BOTS} bots fight over TCP at {TICK_RATE} ticks a second; {SLOW_BOTS} read too slowly.\n"
    );

    let mut clock = tokio::time::interval(Duration::from_secs(1) / u32::from(TICK_RATE));
    clock.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut tick_times = Vec::new();
    let began = Instant::now();
    for second in 1..=SECONDS {
        // By the clock, so that a debug build runs fewer ticks and takes no longer.
        while began.elapsed().as_secs() < second.into() {
            clock.tick().await;
            game.take_inputs();
            let start = Instant::now();
            game.simulate();
            game.hub.tick();
            tick_times.push(start.elapsed());
        }
        report::progress(second, SECONDS, &game);
    }

    fighting.store(false, Relaxed);
    settle(&mut game, &mut clock).await?;
    let truth = Truth::of(&game);

    game.hub.shutdown().await;
    while game.hub.sessions().next().is_some() {
        game.take_inputs();
    }
    let tallies = bots.join_all().await;
    report::summary(&game, &tallies, &mut tick_times);
    report::audit(&game, &tallies)?;
    Ok(truth.check(&tallies)?)
}

/// Ticks until nobody has anything left to be told. Nothing is set again: the hub knows what each
/// slow bot lacks.
async fn settle(game: &mut Game, clock: &mut Interval) -> Result<(), &'static str> {
    for _ in 0..30 * TICK_RATE {
        clock.tick().await;
        let traffic = game.hub.tick().traffic;
        if traffic.frames == 0 && traffic.skips == 0 {
            return Ok(());
        }
    }
    Err("the hub still has something to send, 30 s after the world stood still")
}
