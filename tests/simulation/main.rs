//! A hub, its connections and async clients on a paused clock, joined by a network that misbehaves.
//! One seed decides the settings, the game and every fault.
//!
//! `SUBS_SEEDS=17` reruns one seed and `SUBS_SEEDS=0..100000` a range:
//!
//! ```text
//! SUBS_SEEDS=0..100000 cargo test --release -p subs-tests --test simulation promises -- --nocapture
//! ```

mod connection;
mod creatures;
mod dialer;
mod events;
mod faults;
mod freezer;
mod game;
mod network;
mod player;
mod regressions;
mod replica;
mod requests;
mod trace;
mod world;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use trace::{Seen, Trace};
use world::{Plan, Sabotage, World};

const DEFAULT_SEEDS: Range<u64> = 0..300;
const MAX_FAILURES: usize = 20;

fn chosen_seeds() -> Option<Range<u64>> {
    let text = std::env::var("SUBS_SEEDS").ok()?;
    let number = |text: &str| text.parse::<u64>().expect("SUBS_SEEDS is `17` or `0..1000`");
    Some(match text.split_once("..") {
        Some((start, end)) => number(start)..number(end),
        None => number(&text)..number(&text) + 1,
    })
}

/// Gives the trace, and the broken promise if there was one.
fn simulate(plan: Plan) -> (Trace, Option<String>) {
    let trace = Trace::default();
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.enable_time().start_paused(true).build().unwrap();
        runtime.block_on(async { World::new(plan, trace.clone()).run().await });
    }));
    let failure =
        outcome.err().map(|panic| panic.downcast_ref::<String>().cloned().unwrap_or_default());
    (trace, failure)
}

#[test]
fn the_promises_hold_under_faults() {
    let mut totals = [0; Seen::ALL.len()];
    let mut failures = Vec::new();
    for seed in chosen_seeds().unwrap_or(DEFAULT_SEEDS) {
        let (trace, failure) = simulate(Plan::of(seed));
        for (total, &what) in totals.iter_mut().zip(Seen::ALL) {
            *total += trace.count_of(what);
        }
        let Some(failure) = failure else { continue };
        if failures.is_empty() {
            println!("the story of seed {seed}:\n{}", trace.story());
        }
        failures.push(format!("SUBS_SEEDS={seed}: {failure}"));
        if failures.len() == MAX_FAILURES {
            break;
        }
    }
    assert!(failures.is_empty(), "rerun with\n{}", failures.join("\n"));
    for (total, what) in totals.into_iter().zip(Seen::ALL) {
        println!("{total:>12} {what:?}");
        assert!(total > 0 || chosen_seeds().is_some(), "{what:?} never happened");
    }
}

#[test]
fn a_seed_gives_one_trace_on_both_routing_paths() {
    let mut digests = std::collections::BTreeSet::new();
    for seed in 0..12 {
        let digest = |simd| simulate(Plan { simd, ..Plan::of(seed) }).0.digest();
        let first = digest(true);
        assert_eq!(digest(true), first, "seed {seed}, run again");
        assert_eq!(digest(false), first, "seed {seed}, on the scalar path");
        assert!(digests.insert(first), "seed {seed} repeats another");
    }
}

#[test]
fn the_checks_catch_a_link_that_cheats() {
    for (sabotage, complaint) in [
        (Sabotage::SwallowFrame, "never came"),
        (Sabotage::RepeatFrame, "out of order, repeated or not its own"),
        (Sabotage::UnderstateLoss, "was told of"),
        (Sabotage::SwallowChanges, "has not converged"),
    ] {
        let caught = (0..20).any(|seed| {
            let (_, failure) = simulate(Plan { sabotage: Some(sabotage), ..Plan::of(seed) });
            failure.is_some_and(|failure| failure.contains(complaint))
        });
        assert!(caught, "{sabotage:?} went unnoticed");
    }
}
