//! Frames assembled on two threads against one.

use crate::contenders::{Contender, Subs};
use crate::report::{Report, Table, Target, millis};
use crate::{timing, workload};
use anyhow::{Result, ensure};
use subs_runtime::prelude::Config;

pub fn run() -> Result<Report> {
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global()?;
    let mut table = Table::new(["a tick", "one thread", "two threads"]);
    let mut targets: Vec<Target> = Vec::new();
    for (name, make) in workload::UNIFORM {
        let world = make();
        let mut hubs =
            [Subs::new(&world)?, Subs::with_config(&world, Config::default().parallel(true))?];
        for tick in 0..world.ticks_to_check() {
            let [serial, parallel] = hubs.each_mut().map(Subs::frames);
            ensure!(
                serial == parallel,
                "{name}, tick {tick}: two threads made other bytes than one"
            );
        }
        let seconds = timing::interleaved(&mut hubs.each_mut().map(|hub| || hub.tick()));
        table.row(name, seconds.iter().copied().map(millis));
        if name == "10k" {
            targets.push(Target::at_least(
                "10k: speed on two threads",
                seconds[0] / seconds[1],
                1.5,
            ));
        }
    }
    Ok(Report { tables: vec![table], targets, chart: None })
}
