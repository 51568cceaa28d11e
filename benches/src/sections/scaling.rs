//! Time and memory as a world grows at equal density, and the memory of an idle session.

use crate::contenders::{Contender, Entrant, FLOOR, Floor, Recipients, SUBS, Subs, check};
use crate::report::{Report, Table, Target, count, figure, millis};
use crate::workload::{SCENES, World, uniform};
use crate::{memory, timing};
use anyhow::Result;

const SIZES: [usize; 3] = [1_000, 10_000, 100_000];
/// The densities of the 1k and 10k worlds: so many sessions in a square of side 2,048.
const DENSITIES: [(&str, f32); 2] = [("sparse", 1_000.0), ("dense", 10_000.0)];
/// Fills the hub's log, and lets every buffer meet every scene.
pub(super) const TICKS_TO_SETTLE: usize = 4 * SCENES;

pub fn run() -> Result<Report> {
    let mut table =
        Table::new(["sessions and events", "deliveries", SUBS, FLOOR, "memory of subs"]);
    let mut targets: Vec<Target> = Vec::new();
    for (density, sessions_a_square) in DENSITIES {
        let worlds = SIZES
            .map(|size| uniform(size, size, 2048.0 * (size as f32 / sessions_a_square).sqrt()));
        let recipients = worlds.each_ref().map(Recipients::new);
        let seconds = time(&worlds, &recipients)?;
        let bytes: Vec<f64> = worlds.iter().map(settled_bytes).collect::<Result<_>>()?;
        for (step, size) in SIZES.into_iter().enumerate() {
            let [subs, floor] = seconds[step];
            let megabytes = format!("{} MB", figure(bytes[step] / 1e6));
            let cells = [
                count(recipients[step].deliveries_a_tick()),
                millis(subs),
                millis(floor),
                megabytes,
            ];
            table.row(&format!("{density}, {}", count(size)), cells);
            if let Some(before) = step.checked_sub(1) {
                let growth = format!("{density}, {} to {}", count(SIZES[before]), count(size));
                targets.push(Target::at_most(
                    format!("{growth}: time"),
                    subs / seconds[before][0],
                    15.0,
                ));
                targets.push(Target::at_most(
                    format!("{growth}: memory"),
                    bytes[step] / bytes[before],
                    12.0,
                ));
            }
        }
    }
    targets.push(Target::at_most("an idle session", idle_session_bytes()?, 1024.0).unit(" B"));
    Ok(Report { tables: vec![table], targets, chart: None })
}

/// Seconds a tick of the hub and of the floor. All sizes take turns, since it is they that are compared.
fn time(worlds: &[World], recipients: &[Recipients]) -> Result<Vec<[f64; 2]>> {
    let mut entrants: Vec<Entrant<'_>> = Vec::new();
    for (world, recipients) in worlds.iter().zip(recipients) {
        let mut pair: [Entrant<'_>; 2] =
            [(SUBS, Box::new(Subs::new(world)?)), (FLOOR, Box::new(Floor::new(recipients)))];
        check(world, &mut pair)?;
        entrants.extend(pair);
    }
    let mut jobs: Vec<_> = entrants.iter_mut().map(|(_, contender)| || contender.tick()).collect();
    Ok(timing::interleaved(&mut jobs).as_chunks().0.to_vec())
}

fn settled_bytes(world: &World) -> Result<f64> {
    memory::bytes_held(|| {
        let mut hub = Subs::new(world)?;
        (0..TICKS_TO_SETTLE).for_each(|_| hub.tick());
        Ok(hub)
    })
}

/// What one more session costs that has joined, has an interest and hears nothing.
fn idle_session_bytes() -> Result<f64> {
    const SESSIONS: usize = 10_000;
    let bytes = |sessions: usize| settled_bytes(&uniform(sessions, 0, 2048.0));
    Ok((bytes(1 + SESSIONS)? - bytes(1)?) / SESSIONS as f64)
}
