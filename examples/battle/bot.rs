//! A client that keeps a replica, attacks whoever passes, and counts all that it hears.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use subs_runtime::prelude::*;
use subs_runtime::schema::Descriptor;
use subs_runtime::{ClientStats, ConnectError, Replica};

use crate::events::{Attack, Commands, Events, Footstep, Purse};

const RELOAD: Duration = Duration::from_millis(250);
/// What a slow bot spends on each event or change. They come faster than this.
const DAWDLE: Duration = Duration::from_millis(4);

pub enum Pace {
    Prompt,
    SlowWhile(Arc<AtomicBool>),
}

/// What one bot held at the end, and what it counted.
pub struct Tally {
    pub session: SessionId,
    pub replica: Replica<Events>,
    pub heard: HashMap<&'static str, u64>,
    pub entries: u64,
    pub exits: u64,
    pub lost: u64,
    pub stats: ClientStats,
}

pub async fn connect(
    server: SocketAddr,
    pace: &Pace,
) -> Result<Client<Events, Commands>, ConnectError> {
    let builder = match pace {
        Pace::Prompt => Client::builder(),
        // The default inbox would hide a slow reader for longer than the battle lasts.
        Pace::SlowWhile(_) => Client::builder().max_inbox_bytes(2048),
    };
    builder.connect_tcp(server).await
}

/// Plays until the server closes the connection.
pub async fn play(mut client: Client<Events, Commands>, pace: Pace) -> Tally {
    let (mut heard, mut lost) = (HashMap::new(), 0);
    let mut hear = |what: &Descriptor| *heard.entry(what.name).or_default() += 1;
    let (mut entries, mut exits) = (0, 0);
    let mut replica = Replica::new();
    let mut reloaded = Instant::now();
    while let Ok(incoming) = client.recv().await {
        replica.apply(&incoming);
        match incoming {
            Incoming::Event { event, .. } => {
                hear(event.descriptor());
                if let Events::Footstep(Footstep { fighter }) = event
                    && Instant::now() >= reloaded
                    && replica.get::<Purse>(fighter).is_none()
                {
                    reloaded = Instant::now() + RELOAD.mul_f32(0.5 + fastrand::f32());
                    // This fails once the battle is over, and `recv` then ends the loop.
                    let _ = client.send(&Attack { target: fighter });
                }
            }
            Incoming::Entered { states, .. } => {
                entries += 1;
                states.iter().for_each(|state| hear(state.descriptor()));
            }
            Incoming::Changed { state, .. } => hear(state.descriptor()),
            Incoming::Removed { state, .. } => hear(state),
            Incoming::Exited { .. } => exits += 1,
            Incoming::Lost(missed) => lost += missed.count,
            _ => {}
        }
        if matches!(&pace, Pace::SlowWhile(fighting) if fighting.load(Relaxed)) {
            tokio::time::sleep(DAWDLE).await;
        }
    }
    Tally { session: client.session(), replica, heard, entries, exits, lost, stats: client.stats() }
}
