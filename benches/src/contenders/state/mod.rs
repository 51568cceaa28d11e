//! Everything that can play a world of state, and the race between them.

mod baseline;
#[cfg(feature = "peers")]
mod replicon;
mod subs;

pub use baseline::Baseline;
#[cfg(feature = "peers")]
pub use replicon::Replicon;
pub use subs::Subs;

use crate::timing;
use crate::workload::states::StateWorld;
use anyhow::{Result, ensure};

/// One thing that a session is told of an entity. A value is a state's position in `States`, and
/// its bytes.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum News {
    Entered(u32, (u8, Vec<u8>)),
    Changed(u32, (u8, Vec<u8>)),
    Exited(u32),
}

/// For each session, what it was told in one tick, sorted.
pub type Told = Vec<Vec<News>>;

/// Fails unless a new hub and a new baseline tell each session the same. Gives how many changes
/// that is in the last tick, with the entries and exits.
pub fn check(
    world: &StateWorld,
    hub: &mut Subs<'_>,
    baselines: &mut [Baseline<'_>],
) -> Result<usize> {
    let (mut clients, mut total) = (hub.clients(), 0);
    for tick in 0..world.ticks_to_check() {
        let told = hub.tick_and_listen(&mut clients)?;
        total = told.iter().map(Vec::len).sum();
        ensure!(total > 0, "subs sent nothing in tick {tick}");
        for baseline in baselines.iter_mut() {
            let expected = baseline.tick_and_listen();
            let differing = (0..world.sessions()).find(|&at| told[at] != expected[at]);
            ensure!(
                differing.is_none(),
                "tick {tick}, session {differing:?}: subs and the baseline differ"
            );
        }
    }
    Ok(total)
}

pub struct Outcome {
    pub news: usize,
    /// Median seconds a tick.
    pub subs: f64,
    pub baseline: f64,
}

/// The baseline runs with cells of one and of two radii, and the faster counts.
pub fn race(world: &StateWorld) -> Result<Outcome> {
    let mut hub = Subs::new(world)?;
    let mut baselines = [1.0, 2.0].map(|radii| Baseline::new(world, radii));
    let news = check(world, &mut hub, &mut baselines)?;
    let [narrow, wide] = &mut baselines;
    let mut jobs: [&mut dyn FnMut(); 3] =
        [&mut || hub.tick(), &mut || narrow.tick(), &mut || wide.tick()];
    let seconds = timing::interleaved(&mut jobs);
    Ok(Outcome { news, subs: seconds[0], baseline: seconds[1].min(seconds[2]) })
}
