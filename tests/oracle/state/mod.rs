//! The oracle of typed state.
//!
//! The model (`world`) works out by brute force what each session should hold after each tick. A
//! frame has some freedom, so it is not predicted but checked, against the promises of state:
//!
//! | promise | checked in |
//! | --- | --- |
//! | convergence | `holdings` for each record, `budget` for what may wait, `trial` at the end |
//! | grammar, secrecy | `holdings`, and `frame` for the order and the real client |
//! | budget | `budget`; `holdings` for exits; `events` for what state leaves to events |
//! | cost | `rig` counts encodings; `holdings` and `frame` refuse all that is not due |
//! | wire 1.0, raw state | `session` |

mod budget;
mod events;
mod frame;
mod holdings;
mod regressions;
mod rig;
mod script;
mod session;
mod set;
mod tally;
mod trial;
mod world;

use trial::Path;

use crate::size;

const SIMD_AND_SCALAR: [Path; 2] = [|config| config, |config| config.simd(false)];

#[test]
fn small_worlds() {
    let sizes = [size(3, 4, 20, 60), size(8, 25, 30, 40), size(4, 130, 60, 20)];
    if let Some(tally) = trial::run(0..42, &sizes, &SIMD_AND_SCALAR) {
        tally.assert_all_met();
    }
}

#[test]
fn dense_worlds() {
    let sizes = [size(6, 500, 60, 10), size(20, 150, 20, 10)];
    if let Some(tally) = trial::run(1000..1008, &sizes, &SIMD_AND_SCALAR) {
        assert!(tally.most_held > 256, "{}", tally.most_held);
    }
}

#[cfg(feature = "rayon")]
#[test]
fn parallel_and_serial_ticks_make_the_same_bytes() {
    let sizes = [size(1100, 30, 10, 5), size(1600, 8, 10, 5)];
    let paths: [Path; 3] = [
        |config| config.parallel(false),
        |config| config.parallel(true),
        |config| config.parallel(true).simd(false),
    ];
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build();
    pool.unwrap().install(|| trial::run(2000..2002, &sizes, &paths));
}
