//! The three uniform worlds, against every baseline and peer.

use crate::contenders::{
    BruteForce, Entrant, FLOOR, Floor, GRID, Recipients, SUBS, Standings, Subs, grids, race,
};
use crate::report::{Report, Table, Target, count, millis};
use crate::workload::UNIFORM;
use anyhow::Result;

pub fn run() -> Result<Report> {
    let mut deliveries: Vec<String> = Vec::new();
    let mut results: Vec<Standings> = Vec::new();
    for (_, make) in UNIFORM {
        let world = make();
        let recipients = Recipients::new(&world);
        let mut entrants: Vec<Entrant<'_>> =
            vec![(FLOOR, Box::new(Floor::new(&recipients))), (SUBS, Box::new(Subs::new(&world)?))];
        entrants.extend(grids(&world));
        entrants.push(("brute force", Box::new(BruteForce::new(&world))));
        #[cfg(feature = "peers")]
        entrants.extend(peers::entrants(&world, &recipients));
        results.push(race(&world, entrants)?);
        deliveries.push(count(recipients.deliveries_a_tick()));
    }

    let names = UNIFORM.map(|recipe| recipe.0);
    let mut table = Table::new(["a tick"].into_iter().chain(names));
    table.row("deliveries", deliveries);
    for &(name, _) in &results[0].0 {
        table.row(name, results.iter().map(|standings| millis(standings.of(name))));
    }

    let mut report = Report { tables: vec![table], ..Report::default() };
    for ((name, standings), bound) in names.iter().zip(&results).zip([2.0, 5.0, 5.0]) {
        let speed = standings.of(GRID) / standings.of(SUBS);
        report.targets.push(Target::at_least(
            format!("{name}: speed against the grid"),
            speed,
            bound,
        ));
    }
    let large = &results[1];
    report.targets.push(Target::at_most(
        "10k: time against the floor",
        large.of(SUBS) / large.of(FLOOR),
        3.0,
    ));
    #[cfg(feature = "peers")]
    {
        report.chart = Some(crate::chart::draw(&names, &results)?);
    }
    Ok(report)
}

#[cfg(feature = "peers")]
mod peers {
    use super::*;
    use crate::contenders::renet::{Order, Renet};
    use crate::contenders::{Kiddo, Replicon};
    use crate::workload::World;

    const RENET_BY_CLIENT: &str = "renet, sorted by client";
    const RENET: &str = "renet, in event order";
    const REPLICON: &str = "bevy_replicon";

    pub fn entrants<'w>(world: &'w World, recipients: &'w Recipients) -> [Entrant<'w>; 4] {
        [
            ("kiddo", Box::new(Kiddo::new(world))),
            (RENET_BY_CLIENT, Box::new(Renet::new(recipients, Order::ByClient))),
            (RENET, Box::new(Renet::new(recipients, Order::ByEvent))),
            (REPLICON, Box::new(Replicon::new(recipients))),
        ]
    }
}
