//! A link gives back the memory that one large message took, and keeps what it needs again.

use std::time::Duration;

use allocation_counter::measure;
use subs_runtime::link::{LinkReceiver, LinkSender};
use subs_runtime::{local, tcp};
use subs_tests::links::{AnyLink, erase};
use tokio::runtime::{Builder, Runtime};

const SPIKE_BYTES: usize = 200_000;

fn paused_runtime() -> Runtime {
    Builder::new_current_thread().enable_all().start_paused(true).build().unwrap()
}

/// Sends a message each way, and lets a second pass.
async fn exchange([server, client]: &mut [AnyLink; 2], message: &[u8]) {
    for (sender, receiver) in
        [(&mut server.sender, &mut client.receiver), (&mut client.sender, &mut server.receiver)]
    {
        let (sent, received) = tokio::join!(sender.send(message), receiver.recv(SPIKE_BYTES));
        sent.unwrap();
        assert!(received.unwrap() == message);
    }
    tokio::time::advance(Duration::from_secs(1)).await;
}

fn assert_gives_back(pair: impl Future<Output = [AnyLink; 2]>) {
    let runtime = paused_runtime();
    let mut pair = runtime.block_on(pair);
    let large: Vec<u8> = (0..SPIKE_BYTES).map(|index| (index % 251) as u8).collect();
    // A large message starts each round.
    let mut play = |rounds, seconds| {
        let script = (0..rounds).flat_map(|_| 0..seconds);
        measure(|| {
            runtime.block_on(async {
                for second in script {
                    exchange(&mut pair, if second == 0 { &large } else { &large[..9] }).await;
                }
            });
        })
    };

    let spike = play(1, 14);
    assert!(spike.bytes_max as usize >= 2 * SPIKE_BYTES, "{spike:?}");
    assert!(spike.bytes_current < 32 << 10, "{spike:?}");

    play(4, 3);
    // The erased link boxes its futures, which are small.
    let steady = play(10, 3);
    assert!((steady.bytes_total as usize) < SPIKE_BYTES, "{steady:?}");
}

#[test]
fn in_process() {
    assert_gives_back(async {
        let (server, client) = local::pair();
        [erase(server), erase(client)]
    });
}

/// TCP and WebTransport both frame their messages in this way.
#[test]
fn on_a_byte_stream() {
    assert_gives_back(async { <[_; 2]>::from(tokio::io::duplex(4096)).map(tcp::link).map(erase) });
}

#[cfg(feature = "websocket")]
#[test]
fn on_a_websocket() {
    use subs_runtime::{Origins, websocket};

    assert_gives_back(async {
        let (server, client) = tokio::io::duplex(4096);
        let (server, client) = tokio::join!(
            websocket::accept(server, Origins::default()),
            websocket::open(client, "ws://localhost".into())
        );
        [erase(server.unwrap()), erase(client.unwrap())]
    });
}
