//! Tests that need the process to themselves: one takes all its file descriptors, and the others
//! weigh its heap.

#[allow(dead_code)]
mod harness;

use std::alloc::System;
use std::sync::Mutex;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use subs_runtime::prelude::*;
use tokio::time::sleep;

use harness::*;

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn heap_bytes() -> isize {
    let stats = HEAP.stats();
    stats.bytes_allocated as isize - stats.bytes_deallocated as isize
}

/// Runs `test` on the paused clock, while no other runs.
fn alone(test: impl Future<Output = ()>) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().start_paused(true).build().unwrap().block_on(test);
}

#[cfg(unix)]
#[test]
fn running_out_of_file_descriptors_neither_ends_nor_spins_the_listener() {
    const NOFILE: rlimit::Resource = rlimit::Resource::NOFILE;

    alone(async {
        let log = Log::capture();
        let mut hub = game(Config::default());
        let listener = subs_runtime::tcp::listen("127.0.0.1:0", hub.acceptor()).await.unwrap();
        // Blocking, so that the listener has no turn before the descriptors are gone.
        let stream = std::net::TcpStream::connect(listener.local_addr()).unwrap();
        let (soft, hard) = NOFILE.get().unwrap();
        NOFILE.set(64, hard).unwrap();
        let hoard: Vec<_> = std::iter::from_fn(|| stream.try_clone().ok()).collect();

        while hub.stats().failed_accepts == 0 {
            tokio::task::yield_now().await;
        }
        sleep(ms(14_950)).await;
        assert_eq!(hub.stats().failed_accepts, 150, "ten tries a second");
        let lines = log.take(tracing::Level::INFO);
        assert_eq!(lines.len(), 2, "{lines:#?}");
        assert!(
            lines[0].starts_with("ERROR cannot accept connections")
                && lines[0].contains("open files")
        );

        drop(hoard);
        NOFILE.set(soft, hard).unwrap();
        tokio::time::resume();
        stream.set_nonblocking(true).unwrap();
        let link = subs_runtime::tcp::link(tokio::net::TcpStream::from_std(stream).unwrap());
        let patient = Player::builder().connect(link).await.unwrap();
        let later = Player::builder().connect_tcp(listener.local_addr()).await.unwrap();
        assert_eq!(
            inputs(&mut hub),
            [Seen::Joined(patient.session()), Seen::Joined(later.session())]
        );
    });
}

/// The test runner's own threads allocate a little.
const NOISE: isize = 16 << 10;

/// One tick of 500 events and 42 KB, a thirtieth of a second after the last.
async fn busy_tick(hub: &mut Game, receipts: u32) {
    (0..20).for_each(|_| hub.emit(&blob(2000)));
    (0..receipts).for_each(|number| hub.emit(&Receipt(number)));
    (receipts..480).for_each(|number| hub.emit(&Note(number)));
    hub.tick();
    sleep(ms(34)).await;
}

/// A hub whose own buffers have grown for `busy_tick` and one session.
async fn warm_game() -> Game {
    let mut hub = game(Config::default());
    let peer = Peer::join_over(&mut hub, 1000).await;
    for _ in 0..20 {
        busy_tick(&mut hub, 0).await;
    }
    drop(peer);
    settle().await;
    assert_eq!(inputs(&mut hub).len(), 1);
    hub
}

#[test]
fn a_client_that_answers_pings_and_reads_nothing_costs_flat_memory_that_is_freed() {
    alone(async {
        let mut hub = warm_game().await;
        let before = heap_bytes();
        let mut peer = Peer::join_over(&mut hub, 1000).await;
        let mut heap = Vec::with_capacity(300);
        for tick in 0..400 {
            busy_tick(&mut hub, 0).await;
            if tick < 290 {
                peer.send(&numbered(PONG, 1 + tick / 30)).await;
                peer.send(&numbered(PING, tick)).await;
                heap.push(heap_bytes() - before);
            }
        }
        assert!(heap[10] > 42_000, "it holds a frame");
        assert!(heap.iter().all(|&bytes| bytes <= heap[10] + NOISE), "{heap:?}");
        assert_eq!(inputs(&mut hub), closed_by_server(peer.session(), CloseCode::STALLED));
        drop((peer, heap));
        let left = heap_bytes() - before;
        assert!(left < NOISE, "{left} bytes were not freed");
    });
}

#[test]
fn a_stalled_session_holds_at_most_a_frame_its_log_references_and_its_backlog() {
    alone(async {
        let mut hub = warm_game().await;
        let peer = Peer::join_over(&mut hub, 1000).await;
        let (before, mut peak) = (heap_bytes(), 0);
        for _ in 0..200 {
            busy_tick(&mut hub, 200).await;
            peak = peak.max(heap_bytes() - before);
        }
        assert_eq!(inputs(&mut hub), closed_by_server(peer.session(), CloseCode::BACKLOG_OVERFLOW));
        let (frame, references, backlog) = (64 << 10, 8 * 500 * 4, 256 << 10);
        assert!((backlog..=frame + references + backlog).contains(&peak), "it held {peak} bytes");
    });
}
