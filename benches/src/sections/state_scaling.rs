//! Time and memory as a world of state grows, and what a held entity costs.

use super::scaling::TICKS_TO_SETTLE;
use crate::contenders::state::{Baseline, Subs, check};
use crate::report::{Report, Table, Target, figure, millis};
use crate::workload::states::{self, StateWorld};
use crate::workload::{TICK_RATE, VIEW_RADIUS};
use crate::{memory, timing};
use anyhow::Result;

/// The first tick has everyone's entry. The hub frees the room for that after ten seconds of ticks.
const TICKS_TO_SHRINK: usize = 10 * TICK_RATE as usize + TICKS_TO_SETTLE;

pub fn run() -> Result<Report> {
    let names =
        ["1,000 sessions", "10,000 sessions", "100,000 sessions", "10,000, with bystanders"];
    let [small, middle, large] = [1_000, 10_000, 100_000].map(states::as_dense);
    let worlds = [small, middle, large, states::with_bystanders()];
    let mut jobs = Vec::new();
    for world in &worlds {
        let mut hub = Subs::new(world)?;
        check(world, &mut hub, &mut [Baseline::new(world, 1.0)])?;
        jobs.push(move || hub.tick());
    }
    let seconds = timing::interleaved(&mut jobs);
    drop(jobs);
    let bytes: Vec<f64> =
        worlds.iter().map(|world| Ok(heap(world, TICKS_TO_SETTLE)?.0)).collect::<Result<_>>()?;

    let mut table = Table::new(["world", "a tick", "memory"]);
    for ((name, &seconds), bytes) in names.iter().zip(&seconds).zip(&bytes) {
        table.row(name, [millis(seconds), format!("{} MB", figure(bytes / 1e6))]);
    }
    let mut targets = vec![Target::at_most("with bystanders: time", seconds[3] / seconds[1], 1.2)];
    for (step, growth) in ["1,000 to 10,000", "10,000 to 100,000"].iter().enumerate() {
        targets.extend([
            Target::at_most(format!("{growth}: time"), seconds[step + 1] / seconds[step], 15.0),
            Target::at_most(format!("{growth}: memory"), bytes[step + 1] / bytes[step], 12.0),
        ]);
    }
    targets.push(Target::at_most("a held entity", held_entity_bytes()?, 16.0).unit(" B"));
    Ok(Report { tables: vec![table], targets, chart: None })
}

/// The hub's heap after so many `ticks`, and how many entities its sessions hold.
fn heap(world: &StateWorld, ticks: usize) -> Result<(f64, f64)> {
    let mut held = 0;
    let bytes = memory::bytes_held(|| {
        let mut hub = Subs::new(world)?;
        (0..ticks).for_each(|_| hub.tick());
        held = hub.held();
        Ok(hub)
    })?;
    Ok((bytes, held as f64))
}

/// What the 10k world costs more with twice the radius, frames included.
fn held_entity_bytes() -> Result<f64> {
    let mut world = states::ten_thousand();
    let (bytes, held) = heap(&world, TICKS_TO_SHRINK)?;
    world.radii.fill(2.0 * VIEW_RADIUS);
    let (more_bytes, more_held) = heap(&world, TICKS_TO_SHRINK)?;
    Ok((more_bytes - bytes) / (more_held - held))
}
