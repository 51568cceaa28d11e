//! Prints the hub's counts, and holds them against the bots'.

use std::time::Duration;

use subs_runtime::EventStats;

use crate::bot::Tally;
use crate::game::Game;

pub fn progress(second: u16, seconds: u16, game: &Game) {
    let traffic = game.hub.stats().traffic;
    println!(
        "  [{:<width$}] {second} s {:>6} kills {:>8} events {:>10} changes {:>6} lost",
        "###".repeat(second.into()),
        grouped(game.kills),
        grouped(traffic.delivered + traffic.snapshots_delivered),
        grouped(traffic.changes),
        grouped(traffic.lost + traffic.snapshots_cut),
        width = 3 * usize::from(seconds),
    );
}

pub fn summary(game: &Game, tallies: &[Tally], tick_times: &mut [Duration]) {
    let row = |name: &str, cells: [String; 6]| {
        println!("  {name:<10}{}", cells.map(|cell| format!("{cell:>11}")).concat());
    };
    let rule = || println!("  {}", "-".repeat(10 + 6 * 11));
    let headings = ["emitted", "delivered", "bots heard", "lost", "dropped", "bytes"];
    println!();
    row("type", headings.map(String::from));
    rule();
    let mut totals = [0; 6];
    for event in game.hub.event_stats() {
        let heard = heard(event, tallies);
        let counts =
            [event.emitted, event.delivered, heard, event.lost, event.dropped, event.bytes];
        row(event.name, counts.map(grouped));
        totals = std::array::from_fn(|column| totals[column] + counts[column]);
    }
    rule();
    row("all", totals.map(grouped));
    println!();

    let traffic = game.hub.stats().traffic;
    let unlucky = game.departed.values().filter(|bot| bot.lost > 0).count();
    println!(
        "  sent       {} bytes in {} frames, headers included",
        grouped(traffic.bytes),
        grouped(traffic.frames)
    );
    println!(
        "  state      {} entries, {} changes and {} exits",
        grouped(traffic.entries),
        grouped(traffic.changes),
        grouped(traffic.exits)
    );
    println!(
        "  lost       {} events, reported to {unlucky} slow bots, and {} snapshots",
        grouped(traffic.lost),
        grouped(traffic.snapshots_cut)
    );
    for drops in game.hub.drop_stats() {
        println!("  dropped    {} {}: {}", drops.count, drops.event, drops.cause);
    }
    tick_times.sort();
    let percentile = |percent: usize| tick_times[(tick_times.len() - 1) * percent / 100];
    println!(
        "  tick time  median {:.2?}, 99th percentile {:.2?}, moving, setting and emitting included\n",
        percentile(50),
        percentile(99)
    );
}

/// Fails on the first count about which the hub and the bots disagree.
pub fn audit(game: &Game, tallies: &[Tally]) -> Result<(), String> {
    let agree = |what: String, hub: u64, bots: u64| {
        if hub == bots {
            return Ok(());
        }
        Err(format!("{what}: the hub counted {hub}, the bots {bots}"))
    };
    for event in game.hub.event_stats() {
        agree(event.name.to_owned(), event.delivered, heard(event, tallies))?;
    }
    for bot in tallies {
        let sent = game.departed[&bot.session];
        let events = sent.delivered + sent.snapshots_delivered;
        for (what, hub, bots) in [
            ("events", events, bot.stats.events + bot.stats.snapshots),
            ("entries", sent.entries, bot.entries),
            ("exits", sent.exits, bot.exits),
            ("losses", sent.lost, bot.lost),
            ("frames", sent.frames, bot.stats.frames),
            ("bytes", sent.bytes, bot.stats.bytes),
        ] {
            agree(format!("{what} of session {}", bot.session), hub, bots)?;
        }
    }
    println!(
        "All {} bots agree with the hub on every event, state, loss, frame and byte.",
        tallies.len()
    );
    Ok(())
}

fn heard(event: &EventStats, tallies: &[Tally]) -> u64 {
    let counts = tallies.iter().filter_map(|bot| bot.heard.get(event.name));
    counts.sum()
}

/// 1234567 as `1,234,567`.
fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
