//! 500 bots fight over loopback TCP, and a few of them read too slowly. At the end, what the bots
//! counted must equal what the hub counted.
//!
//! `cargo run --release --example battle`

mod bot;
mod events;
mod game;
mod report;

use std::error::Error;
use std::time::{Duration, Instant};

use subs_runtime::prelude::*;
use tokio::task::JoinSet;
use tokio::time::MissedTickBehavior;

use bot::Pace;
use game::Game;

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

    let end = Instant::now() + Duration::from_secs(SECONDS.into());
    let mut bots = JoinSet::new();
    for number in 0..BOTS {
        let pace = match number {
            ..SLOW_BOTS => Pace::SlowUntil(end),
            _ => Pace::Prompt,
        };
        let client = bot::connect(listener.local_addr(), pace).await?;
        bots.spawn(bot::play(client, pace));
    }
    println!(
        "{BOTS} bots fight over TCP at {TICK_RATE} ticks a second; {SLOW_BOTS} read too slowly.\n"
    );

    let mut clock = tokio::time::interval(Duration::from_secs(1) / u32::from(TICK_RATE));
    clock.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut tick_times = Vec::new();
    for second in 1..=SECONDS {
        for _ in 0..TICK_RATE {
            clock.tick().await;
            game.take_inputs();
            let start = Instant::now();
            game.simulate();
            game.hub.tick();
            tick_times.push(start.elapsed());
        }
        report::progress(second, SECONDS, &game);
    }

    game.hub.shutdown().await;
    while game.hub.sessions().next().is_some() {
        game.take_inputs();
    }
    let tallies = bots.join_all().await;
    report::summary(&game, &tallies, &mut tick_times);
    Ok(report::audit(&game, &tallies)?)
}
