//! A differential oracle: a brute-force model beside the real hub, on seeded random worlds.
//!
//! The model (`scene` and `queue`) encodes each event once and predicts every session's frames to
//! the byte. So every recipient gets the same bytes for an event, and so does every routing path.
//! Typed state has a model of its own, in `state`.

mod events;
mod links;
mod queue;
mod rigs;
mod scene;
mod script;
mod state;
mod trial;

use links::Links;
use rigs::Ports;
use script::Size;
use subs_runtime::testing::TestHub;
use subs_tests::links::Kind;

const fn size(sessions: usize, entities: u64, events: usize, ticks: u32) -> Size {
    Size { sessions, entities, events, ticks }
}

const SMALL: [Size; 3] = [size(2, 3, 12, 50), size(10, 12, 30, 40), size(3, 30, 200, 14)];
const LARGE: [Size; 3] = [size(150, 60, 8, 12), size(50, 150, 120, 12), size(8, 8, 30, 40)];

#[test]
fn test_hub() {
    trial::run(0..45, &SMALL, TestHub::new);
}

#[test]
fn simd_routing() {
    trial::run(1000..1090, &LARGE, Ports::new);
}

#[test]
fn scalar_routing() {
    trial::run(1000..1090, &LARGE, |config| Ports::new(config.simd(false)));
}

#[cfg(feature = "rayon")]
#[test]
fn parallel_and_serial_ticks_make_the_same_bytes() {
    let sizes = [size(1100, 200, 40, 10), size(1700, 100, 10, 10)];
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build();
    pool.unwrap().install(|| {
        for parallel in [false, true] {
            trial::run(2000..2006, &sizes, |config| Ports::new(config.parallel(parallel)));
        }
    });
}

fn over(kind: Kind, seeds: std::ops::Range<u64>) {
    trial::run(seeds, &SMALL, |config| Links::new(kind, config));
}

#[test]
fn in_process() {
    over(Kind::Local, 3000..3030);
}

#[test]
fn tcp() {
    over(Kind::Tcp, 4000..4030);
}

#[cfg(feature = "websocket")]
#[test]
fn websocket() {
    over(Kind::WebSocket, 5000..5021);
}

#[cfg(feature = "webtransport")]
#[test]
fn webtransport() {
    over(Kind::WebTransport, 6000..6012);
}
