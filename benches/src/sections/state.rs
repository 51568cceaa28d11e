//! The worlds of state, against the baseline and bevy_replicon.

use crate::contenders::state::race;
use crate::report::{Report, Table, Target, count, millis};
use crate::workload::states::STATE_WORLDS;
use anyhow::{Context, Result};

pub fn run() -> Result<Report> {
    let mut table = Table::new(["a tick", "states and exits sent", "subs", "the baseline"]);
    let mut report = Report::default();
    for ((name, make), bound) in STATE_WORLDS.into_iter().zip([2.5, 2.5, 5.0, 1.0, 2.0, 2.0, 2.0]) {
        let outcome = race(&make()).with_context(|| format!("in world {name}"))?;
        table.row(name, [count(outcome.news), millis(outcome.subs), millis(outcome.baseline)]);
        let speed = outcome.baseline / outcome.subs;
        report.targets.push(Target::at_least(
            format!("{name}: speed against the baseline"),
            speed,
            bound,
        ));
    }
    report.tables.push(table);
    #[cfg(feature = "peers")]
    peers::run(&mut report)?;
    Ok(report)
}

#[cfg(feature = "peers")]
mod peers {
    use super::*;
    use crate::contenders::state::{Baseline, Replicon, Subs};
    use crate::timing;
    use crate::workload::{SCENES, states};

    pub fn run(report: &mut Report) -> Result<()> {
        let header = ["a tick", "subs", "bevy_replicon", "bytes of subs", "bytes of bevy_replicon"];
        let mut table = Table::new(header);
        for (name, world) in [("1k", states::as_dense(1_000)), ("crowd", states::crowd())] {
            let (mut hub, mut peer) = (Subs::new(&world)?, Replicon::new(&world));
            let mut baseline = Baseline::new(&world, 1.0);
            let (mut seconds, mut bytes): ([Vec<f64>; 2], [usize; 2]) = Default::default();
            // The first loop of the scenes has everyone's entry.
            for tick in 0..4 * SCENES {
                let (theirs, their_bytes) = peer.play(baseline.tick_and_listen())?;
                let mut our_bytes = 0;
                hub.play(|_, frame| our_bytes += frame.len());
                if tick >= SCENES {
                    bytes = [bytes[0] + our_bytes, bytes[1] + their_bytes];
                    seconds[1].push(theirs);
                    // Whole loops, so that the two stay in step.
                    let ours = (0..4 * SCENES).map(|_| timing::seconds(|| hub.tick()));
                    seconds[0].extend(ours);
                }
            }
            let [ours, theirs] = seconds.map(|mut samples| timing::median(&mut samples));
            let sizes = bytes.map(|bytes| count(bytes / (3 * SCENES)));
            table.row(name, [millis(ours), millis(theirs)].into_iter().chain(sizes));
            report.targets.extend([
                Target::at_least(
                    format!("{name}: speed against bevy_replicon"),
                    theirs / ours,
                    1.0,
                ),
                Target::at_most(
                    format!("{name}: bytes against bevy_replicon"),
                    bytes[0] as f64 / bytes[1] as f64,
                    1.0,
                ),
            ]);
        }
        report.tables.push(table);
        Ok(())
    }
}
