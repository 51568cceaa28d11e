//! A client that attacks whoever it sees, and counts all that it hears.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use subs_runtime::prelude::*;
use subs_runtime::{ClientStats, ConnectError};

use crate::events::{Attack, Commands, Events};

const RELOAD: Duration = Duration::from_millis(250);
/// What a slow bot spends on each event. Events come faster than this.
const DAWDLE: Duration = Duration::from_millis(4);

#[derive(Clone, Copy)]
pub enum Pace {
    Prompt,
    SlowUntil(Instant),
}

/// What one bot counted.
pub struct Tally {
    pub session: SessionId,
    pub heard: HashMap<&'static str, u64>,
    pub lost: u64,
    pub stats: ClientStats,
}

pub async fn connect(
    server: SocketAddr,
    pace: Pace,
) -> Result<Client<Events, Commands>, ConnectError> {
    let builder = match pace {
        Pace::Prompt => Client::builder(),
        // The default inbox would hide a slow reader for longer than the battle lasts.
        Pace::SlowUntil(_) => Client::builder().max_inbox_bytes(2048),
    };
    builder.connect_tcp(server).await
}

/// Plays until the server closes the connection.
pub async fn play(mut client: Client<Events, Commands>, pace: Pace) -> Tally {
    let (mut heard, mut lost) = (HashMap::new(), 0);
    let mut me = EntityId::NONE;
    let mut reloaded = Instant::now();
    while let Ok(incoming) = client.recv().await {
        match incoming {
            Incoming::Event { event, .. } => {
                *heard.entry(event.name()).or_default() += 1;
                match event {
                    Events::Enlisted(enlisted) => me = enlisted.fighter,
                    Events::Moved(moved) if moved.fighter != me && Instant::now() >= reloaded => {
                        reloaded = Instant::now() + RELOAD.mul_f32(0.5 + fastrand::f32());
                        // This fails once the battle is over, and `recv` then ends the loop.
                        let _ = client.send(&Attack { target: moved.fighter });
                    }
                    _ => {}
                }
            }
            Incoming::Lost(missed) => lost += missed.count,
            _ => {}
        }
        if matches!(pace, Pace::SlowUntil(end) if Instant::now() < end) {
            tokio::time::sleep(DAWDLE).await;
        }
    }
    Tally { session: client.session(), heard, lost, stats: client.stats() }
}
