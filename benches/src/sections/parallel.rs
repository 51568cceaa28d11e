//! Frames assembled on two threads against one.

use crate::contenders::{Contender, Subs, state};
use crate::report::{Report, Table, Target, millis};
use crate::timing;
use crate::workload::{UNIFORM, states};
use anyhow::{Result, ensure};
use subs_runtime::prelude::Config;

pub fn run() -> Result<Report> {
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global()?;
    let configs = || [false, true].map(|parallel| Config::default().parallel(parallel));
    let mut results: Vec<(&str, Vec<f64>)> = Vec::new();
    for (name, make) in UNIFORM {
        let world = make();
        let [one, two] = configs().map(|config| Subs::with_config(&world, config));
        let seconds = race(name, [one?, two?], world.ticks_to_check(), Subs::frames, Subs::tick)?;
        results.push((name, seconds));
    }
    let (name, world) = ("10k of state", states::ten_thousand());
    let [one, two] = configs().map(|config| state::Subs::with_config(&world, config));
    let (hubs, ticks) = ([one?, two?], world.ticks_to_check());
    results.push((name, race(name, hubs, ticks, state::Subs::frames, state::Subs::tick)?));

    let mut table = Table::new(["a tick", "one thread", "two threads"]);
    let mut targets: Vec<Target> = Vec::new();
    for (name, seconds) in results {
        table.row(name, seconds.iter().copied().map(millis));
        if name.starts_with("10k") {
            let speed = seconds[0] / seconds[1];
            targets.push(Target::at_least(format!("{name}: speed on two threads"), speed, 1.5));
        }
    }
    Ok(Report { tables: vec![table], targets, chart: None })
}

/// Checks that both hubs make the same `frames` for so many `ticks`, then times them.
fn race<H>(
    name: &str,
    mut hubs: [H; 2],
    ticks: usize,
    frames: fn(&mut H) -> Vec<Vec<u8>>,
    play: fn(&mut H),
) -> Result<Vec<f64>> {
    for tick in 0..ticks {
        let [serial, parallel] = hubs.each_mut().map(frames);
        ensure!(serial == parallel, "{name}, tick {tick}: two threads made other bytes than one");
    }
    Ok(timing::interleaved(&mut hubs.each_mut().map(|hub| move || play(hub))))
}
