//! The uneven worlds, against the grid.

use crate::contenders::{Entrant, GRID, SUBS, Subs, grids, race};
use crate::report::{Report, Table, Target, millis};
use crate::workload::UNEVEN;
use anyhow::{Context, Result};

pub fn run() -> Result<Report> {
    let mut table = Table::new(["a tick", SUBS, GRID]);
    let mut targets: Vec<Target> = Vec::new();
    for (name, make) in UNEVEN {
        let world = make();
        let mut entrants: Vec<Entrant<'_>> = vec![(SUBS, Box::new(Subs::new(&world)?))];
        entrants.extend(grids(&world));
        let standings = race(&world, entrants).with_context(|| format!("in world {name}"))?;
        let (subs, grid) = (standings.of(SUBS), standings.of(GRID));
        table.row(name, [millis(subs), millis(grid)]);
        targets.push(Target::at_least(format!("{name}: speed against the grid"), grid / subs, 1.2));
    }
    Ok(Report { tables: vec![table], targets, chart: None })
}
