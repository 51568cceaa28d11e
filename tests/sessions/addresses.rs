//! One host cannot keep others out.

use std::net::SocketAddr;

use subs_runtime::prelude::*;
use subs_runtime::{Acceptor, ConnectError, local};
use tokio::time::sleep;

use crate::game::*;

fn from(hub: &Game, ip: &str) -> Acceptor {
    hub.acceptor().for_peer(SocketAddr::new(ip.parse().unwrap(), 1234))
}

async fn join(hub: &Game, ip: &str) -> Result<Player, CloseCode> {
    Player::builder().connect_local(from(hub, ip)).await.map_err(|error| match error {
        ConnectError::Closed(closed) => closed.code,
        other => panic!("{other:?}"),
    })
}

#[tokio::test(start_paused = true)]
async fn a_full_queue_ends_the_oldest_handshake_of_the_address_that_has_the_most() {
    let hub = Game::new(config().max_handshakes(5)).unwrap();
    let ips = ["192.0.2.1", "192.0.2.2", "192.0.2.2", "192.0.2.2", "192.0.2.1"];
    let mut silent = ips.map(|ip| Wire::dial(&from(&hub, ip)));
    for ip in ["192.0.2.2", "192.0.2.1"] {
        assert_eq!(join(&hub, ip).await.unwrap_err(), CloseCode::SERVER_BUSY, "{ip} would gain");
    }
    join(&hub, "192.0.2.3").await.unwrap();
    let mut answered = Vec::new();
    for wire in &mut silent {
        wire.send(b"\x01subs\x01\x01").await;
        answered.push(wire.next().await.is_some());
    }
    assert_eq!(answered, [true, false, true, true, true]);
    assert_eq!(hub.stats().failed_handshakes, 3);
}

#[tokio::test(start_paused = true)]
async fn an_address_is_an_ipv4_one_or_an_ipv6_prefix() {
    let hub = Game::new(config().max_handshakes_per_address(1)).unwrap();
    let _silent = ["2001:db8:0:1::1", "192.0.2.1"].map(|ip| Wire::dial(&from(&hub, ip)));
    for (ip, is_let_in) in [
        ("2001:db8:0:1:ffff::2", false),
        ("2001:db8:0:2::1", true),
        ("::ffff:192.0.2.1", false),
        ("::ffff:192.0.2.2", true),
    ] {
        assert_eq!(
            join(&hub, ip).await.err(),
            (!is_let_in).then_some(CloseCode::SERVER_BUSY),
            "{ip}"
        );
    }
}

#[tokio::test(start_paused = true)]
async fn sessions_are_limited_by_address_and_a_detached_one_counts_once() {
    let mut hub = Game::new(config().max_sessions_per_address(2)).unwrap();
    let first = join(&hub, "192.0.2.1").await.unwrap();
    inputs(&mut hub);
    let mut second = Manual::join_by(from(&hub, "192.0.2.1"), &mut hub).await;
    second.cut().await;
    assert_eq!(join(&hub, "192.0.2.1").await.unwrap_err(), CloseCode::SERVER_FULL);
    second.ask_on(Wire::dial(&from(&hub, "192.0.2.1"))).await;
    assert_eq!(second.receive().await, Some(REATTACHED));

    let mut others = vec![join(&hub, "192.0.2.2").await.unwrap()];
    for _ in 0..3 {
        others.push(Player::builder().connect_local(hub.acceptor()).await.unwrap());
    }
    first.close().await;
    settle().await;
    join(&hub, "192.0.2.1").await.unwrap();
}

#[tokio::test(start_paused = true)]
async fn the_rate_of_connecting_is_limited_by_address() {
    let hub = Game::new(config().max_connects_per_second_per_address(4)).unwrap();
    for (pause, allowed) in [(0, 4), (500, 2), (5000, 4)] {
        sleep(ms(pause)).await;
        for _ in 0..allowed {
            join(&hub, "192.0.2.1").await.unwrap();
        }
        // Enough others that the table of rates is swept.
        for other in 2..40 {
            join(&hub, &format!("192.0.2.{other}")).await.unwrap();
        }
        assert_eq!(join(&hub, "192.0.2.1").await.unwrap_err(), CloseCode::SERVER_BUSY);
    }
}

#[tokio::test(start_paused = true)]
async fn the_address_that_the_game_supplies_replaces_that_of_the_link() {
    let mut hub = Game::new(config().max_handshakes_per_address(1)).unwrap();
    let proxy: SocketAddr = "192.0.2.9:80".parse().unwrap();
    let (server, _silent) = local::pair();
    tokio::spawn(hub.acceptor().serve_opening(async move { Ok(server.with_peer(proxy)) }));
    settle().await;
    assert_eq!(join(&hub, "192.0.2.9").await.unwrap_err(), CloseCode::SERVER_BUSY);

    let (server, client) = local::pair();
    tokio::spawn(from(&hub, "192.0.2.1").serve(server.with_peer(proxy)));
    let _player = Player::builder().connect(client).await.unwrap();
    let Some(Input::Joined { peer, .. }) = hub.next_input() else { panic!("nobody joined") };
    assert_eq!(peer.unwrap().to_string(), "192.0.2.1:1234");
}

/// Only Linux has all of 127.0.0.0/8 on its loopback.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_client_joins_while_another_address_holds_silent_sockets_up_to_every_limit() {
    const LIMIT: usize = 50;
    let hub = Game::new(config().max_handshakes(LIMIT).handshake_timeout(ms(3_600_000))).unwrap();
    let listener = subs_runtime::tcp::listen("127.0.0.1:0", hub.acceptor()).await.unwrap();
    let mut silent = Vec::new();
    // As many as may shake hands, as many as may be turned away, and one that is dropped.
    for _ in 0..=2 * LIMIT {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind("127.0.0.2:0".parse().unwrap()).unwrap();
        silent.push(socket.connect(listener.local_addr()).await.unwrap());
    }
    Player::builder().connect_tcp(listener.local_addr()).await.unwrap();
    assert!(hub.stats().failed_handshakes >= 1);
}
