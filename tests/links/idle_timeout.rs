//! A WebTransport peer goes silent, and its QUIC idle timeout is shorter than our silence limit.
//!
//! The clock is paused once the session is open. QUIC's timers run on it too.

use std::time::Duration;

use subs_runtime::{CloseCause, CloseCode, Config, Input, Origins, webtransport};
use tokio::time::{self, Instant};
use wtransport::error::ConnectionError;
use wtransport::{ClientConfig, Endpoint, ServerConfig};

use crate::certificates::{identity, trust};
use crate::game::*;

/// Shorter than the time between our keep-alives.
const PEERS_TIMEOUT: Duration = Duration::from_secs(8);
const OUR_LIMIT: Duration = Duration::from_secs(60);
const SECOND: Duration = Duration::from_secs(1);

fn prefixed(message: &[u8]) -> Vec<u8> {
    [&(message.len() as u32).to_le_bytes(), message].concat()
}

#[tokio::test]
async fn the_server_says_silent_at_its_own_limit() {
    let config = Config::default().silence_limit(OUR_LIMIT).stall_limit(2 * OUR_LIMIT);
    let (mut hub, identity) = (Game::new(config.close_timeout(SECOND)).unwrap(), identity());
    let listener = webtransport::listen("127.0.0.1:0", hub.acceptor(), Origins::any(), &identity);
    let listener = listener.await.unwrap();
    let peer = ClientConfig::builder()
        .with_bind_address(([127, 0, 0, 1], 0).into())
        .with_server_certificate_hashes([identity.certificate_chain().as_slice()[0].hash()])
        .max_idle_timeout(Some(PEERS_TIMEOUT));
    let peer = Endpoint::client(peer.unwrap().build()).unwrap();
    let connection = peer.connect(format!("https://{}", listener.local_addr())).await.unwrap();
    let (mut send, _recv) = connection.open_bi().await.unwrap().await.unwrap();
    let start = Instant::now();
    send.write_all(&prefixed(HELLO)).await.unwrap();
    joined(&mut hub).await;

    time::pause();
    let latest = Instant::now() + OUR_LIMIT + 3 * SECOND;
    assert!(matches!(connection.closed().await, ConnectionError::TimedOut));
    let input = loop {
        time::sleep(SECOND).await;
        assert!(Instant::now() <= latest, "the session is still open");
        hub.emit(&Score(1));
        hub.tick();
        if let Some(input) = hub.next_input() {
            break input;
        }
    };
    let Input::Left { code, cause, .. } = input else { panic!("{input:?} before the end") };
    assert_eq!((code, cause), (CloseCode::SILENT, CloseCause::Server));
    assert!(start.elapsed() >= OUR_LIMIT);
}

#[tokio::test]
async fn the_client_says_silent_at_its_own_limit() {
    let (hub, identity) = (game(), identity());
    let peer = ServerConfig::builder()
        .with_bind_address(([127, 0, 0, 1], 0).into())
        .with_identity(identity.clone_identity())
        .max_idle_timeout(Some(PEERS_TIMEOUT));
    let peer = Endpoint::server(peer.unwrap().build()).unwrap();
    let url = format!("https://{}", peer.local_addr().unwrap());
    let welcoming = async {
        let connection = peer.accept().await.await.unwrap().accept().await.unwrap();
        let (mut send, recv) = connection.accept_bi().await.unwrap();
        send.write_all(&prefixed(&hub.acceptor().open(()).unwrap().welcome())).await.unwrap();
        (connection, send, recv)
    };
    let start = Instant::now();
    let connecting = player().silence_limit(OUR_LIMIT).connect_webtransport(&url, trust(&identity));
    let ((connection, _send, _recv), client) = tokio::join!(welcoming, connecting);
    let mut client = client.unwrap();

    time::pause();
    let latest = Instant::now() + OUR_LIMIT + SECOND;
    assert!(matches!(connection.closed().await, ConnectionError::TimedOut));
    time::sleep(SECOND).await;
    client.send(&Jump(1)).unwrap();
    let closed = time::timeout_at(latest, client.recv()).await.unwrap().unwrap_err();
    assert_eq!((closed.code, closed.cause), (CloseCode::SILENT, CloseCause::Client));
    assert!(start.elapsed() >= OUR_LIMIT);
}
