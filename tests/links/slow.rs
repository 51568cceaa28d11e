//! Bursts and narrow links, with the default limits, on every kind of link.
//!
//! The clock is paused, and moves a millisecond at a time.

use std::time::Duration;

use subs_runtime::link::{Link, LinkReceiver, RecvError};
use subs_runtime::prelude::*;
use subs_tests::links::Kind;
use tokio::time::{self, Instant, sleep};

const KB: usize = 1000;
const FAST: usize = 100_000 * KB;
const TICK_RATE: u64 = 30;

/// A kilobyte on the wire, as is `Noise`.
#[derive(NetEvent)]
#[broadcast]
#[net(reliable)]
struct Chunk {
    number: u32,
    #[field(max = 1000)]
    bytes: Vec<u8>,
}

#[derive(NetEvent)]
#[broadcast]
struct Noise {
    #[field(max = 1000)]
    bytes: Vec<u8>,
}

#[derive(EventSet)]
enum Events {
    Chunk(Chunk),
    Noise(Noise),
}

/// Takes as long over each message as a link of so many bytes a second would.
struct Narrow<R> {
    receiver: R,
    bytes_per_second: usize,
    free_at: Instant,
}

impl<R: LinkReceiver> LinkReceiver for Narrow<R> {
    async fn recv(&mut self, max_bytes: usize) -> Result<&[u8], RecvError> {
        let message = self.receiver.recv(max_bytes).await?;
        let takes = Duration::from_secs_f64(message.len() as f64 / self.bytes_per_second as f64);
        self.free_at = self.free_at.max(Instant::now() - Duration::from_millis(1)) + takes;
        time::sleep_until(self.free_at).await;
        Ok(message)
    }
}

struct Rig {
    kind: Kind,
    hub: Hub<Events>,
    client: Client<Events>,
    emitted_chunks: u32,
    chunks: u32,
    noises: u64,
    lost: u64,
    /// The most ticks by which an event has been late.
    worst_delay: u64,
    left: Option<CloseCode>,
}

impl Rig {
    async fn new(kind: Kind, bytes_per_second: usize) -> Self {
        let [server, near] = kind.pair_for_paused_clock().await;
        time::pause();
        let mut hub = Hub::new(Config::default()).unwrap();
        tokio::spawn(hub.acceptor().serve(server));
        let narrow = Narrow { receiver: near.receiver, bytes_per_second, free_at: Instant::now() };
        // The narrow link holds a message back whole, which a real one would give byte by byte.
        let builder = Client::builder().silence_limit(Duration::from_secs(600));
        let client = tokio::select! {
            client = builder.connect(Link::new(near.sender, narrow)) => client.unwrap(),
            () = pass(10_000) => panic!("{kind:?} did not connect"),
        };
        assert!(matches!(hub.next_input(), Some(Input::Joined { .. })));
        let (emitted_chunks, chunks, noises, lost, worst_delay, left) = Default::default();
        Self { kind, hub, client, emitted_chunks, chunks, noises, lost, worst_delay, left }
    }

    fn emit_chunks(&mut self, count: u32) {
        for number in self.emitted_chunks..self.emitted_chunks + count {
            self.hub.emit(&Chunk { number, bytes: vec![7; KB - 7] });
        }
        self.emitted_chunks += count;
    }

    /// Plays so many ticks, each with so many `Noise`s.
    async fn play(&mut self, ticks: u64, noises: usize) {
        for _ in 0..ticks {
            (0..noises).for_each(|_| self.hub.emit(&Noise { bytes: vec![7; KB - 3] }));
            self.hub.tick();
            pass(1000 / TICK_RATE).await;
            self.read();
        }
    }

    fn read(&mut self) {
        if let Some(Input::Left { code, .. }) = self.hub.next_input() {
            self.left = Some(code);
        }
        while let Ok(Some(incoming)) = self.client.try_recv() {
            match incoming {
                Incoming::Event { event: Events::Chunk(chunk), .. } => {
                    assert_eq!(chunk.number, self.chunks, "{:?}", self.kind);
                    self.chunks += 1;
                }
                Incoming::Event { tick, .. } => {
                    self.noises += 1;
                    self.worst_delay = self.worst_delay.max(self.hub.current_tick() - tick);
                }
                Incoming::Lost(lost) => self.lost += lost.count,
                _ => unreachable!(),
            }
        }
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        time::resume();
    }
}

/// In small steps, since the clock would leap to the next timer while a packet is on its way.
async fn pass(millis: u64) {
    for _ in 0..millis {
        sleep(Duration::from_millis(1)).await;
    }
}

#[tokio::test]
async fn a_megabyte_of_reliable_events_arrives_with_no_further_tick() {
    for &kind in Kind::ALL {
        let mut rig = Rig::new(kind, FAST).await;
        rig.emit_chunks(1000);
        rig.hub.tick();
        // The client's inbox holds a little more than this.
        pass(1000).await;
        rig.read();
        assert_eq!((rig.chunks, rig.left), (1000, None), "{kind:?}");
        let traffic = rig.hub.stats().traffic;
        assert_eq!((traffic.delivered, traffic.frames), (1000, rig.client.stats().frames));
        assert_eq!(traffic.bytes, rig.client.stats().bytes);
    }
}

#[tokio::test]
async fn a_client_that_reads_steadily_gets_every_reliable_event() {
    for &kind in Kind::ALL {
        for ticks in [1, 10, 50] {
            let mut rig = Rig::new(kind, 20 * KB).await;
            for _ in 0..ticks {
                rig.emit_chunks(250 / ticks);
                rig.play(1, 0).await;
            }
            for _ in 0..20 * TICK_RATE / 10 {
                rig.play(1, 1).await;
                rig.play(9, 0).await;
            }
            assert_eq!((rig.chunks, rig.left), (250, None), "{kind:?}, over {ticks} ticks");
        }
    }
}

#[tokio::test]
async fn a_client_that_trickles_is_closed() {
    for &kind in Kind::ALL {
        let mut rig = Rig::new(kind, KB).await;
        for _ in 0..50 {
            rig.emit_chunks(5);
            rig.play(1, 0).await;
        }
        rig.play(15 * TICK_RATE, 1).await;
        assert_eq!(rig.left, Some(CloseCode::STALLED), "{kind:?}");
    }
}

#[tokio::test]
async fn events_on_an_overloaded_link_are_within_twice_the_lag_limit_or_counted_lost() {
    for &kind in Kind::ALL {
        // 240 KB a second.
        let mut rig = Rig::new(kind, 40 * KB).await;
        rig.play(15 * TICK_RATE, 8).await;
        let settled = rig.noises;
        rig.worst_delay = 0;
        rig.play(10 * TICK_RATE, 8).await;
        assert!(rig.worst_delay <= 2 * TICK_RATE, "{kind:?}: {} ticks late", rig.worst_delay);
        let carried = rig.noises - settled;
        assert!(carried >= 340, "{kind:?} carried {carried} KB of the 400 that it could");
        rig.play(3 * TICK_RATE, 0).await;
        assert_eq!((rig.noises + rig.lost, rig.left), (25 * TICK_RATE * 8, None), "{kind:?}");

        // A load that it can carry loses nothing again.
        let lost = rig.lost;
        rig.play(3 * TICK_RATE, 1).await;
        rig.play(TICK_RATE, 0).await;
        assert_eq!(rig.lost, lost, "{kind:?}");
    }
}
