//! An IPv4 peer of an IPv6 socket is known by its IPv4 address.

use std::net::SocketAddr;

use subs_runtime::prelude::*;
use subs_runtime::{Acceptor, ClientBuilder, local, tcp};

/// An IPv6 socket that takes IPv4 peers, as one on `[::]` does, but only over loopback.
const DUAL_STACK: &str = "[::ffff:127.0.0.1]:0";

/// A session's `Auth` is the address that the admission hook saw.
type Game = Hub<NoCommands, NoCommands, SocketAddr>;

fn game() -> (Game, Acceptor<SocketAddr>) {
    let hub = Game::new(Config::default()).unwrap();
    let acceptor = hub.acceptor_with(|applicant| async move { Ok(applicant.peer.unwrap()) });
    (hub, acceptor)
}

fn player() -> ClientBuilder<NoCommands> {
    Client::builder()
}

fn peer(hub: &mut Game) -> SocketAddr {
    let Some(Input::Joined { auth, peer, .. }) = hub.next_input() else { panic!("nobody joined") };
    assert_eq!(peer, Some(auth));
    auth
}

#[tokio::test]
async fn over_tcp() {
    let (mut hub, acceptor) = game();
    let listener = tcp::listen(DUAL_STACK, acceptor).await.unwrap();
    player().connect_tcp(("127.0.0.1", listener.local_addr().port())).await.unwrap();
    assert_eq!(peer(&mut hub).ip().to_string(), "127.0.0.1");
}

#[cfg(feature = "websocket")]
#[tokio::test]
async fn over_websocket() {
    let (mut hub, acceptor) = game();
    let listener = subs_runtime::websocket::listen(DUAL_STACK, acceptor, Default::default());
    let listener = listener.await.unwrap();
    let url = format!("ws://127.0.0.1:{}", listener.local_addr().port());
    player().connect_websocket(&url).await.unwrap();
    assert_eq!(peer(&mut hub).ip().to_string(), "127.0.0.1");
}

#[cfg(feature = "webtransport")]
#[tokio::test]
async fn over_webtransport() {
    use crate::certificates::{identity, trust};

    let ((mut hub, acceptor), identity) = (game(), identity());
    let listener =
        subs_runtime::webtransport::listen(DUAL_STACK, acceptor, Default::default(), &identity);
    let listener = listener.await.unwrap();
    let url = format!("https://127.0.0.1:{}", listener.local_addr().port());
    player().connect_webtransport(&url, trust(&identity)).await.unwrap();
    assert_eq!(peer(&mut hub).ip().to_string(), "127.0.0.1");
}

#[tokio::test]
async fn over_any_link_and_other_addresses_are_kept() {
    for (given, seen) in [
        ("[::ffff:192.0.2.7]:5", "192.0.2.7:5"),
        ("192.0.2.7:5", "192.0.2.7:5"),
        ("[::1]:5", "[::1]:5"),
        ("[fe80::1%3]:5", "[fe80::1%3]:5"),
    ] {
        let ((mut hub, acceptor), (mut server, client)) = (game(), local::pair());
        server.peer = Some(given.parse().unwrap());
        tokio::spawn(acceptor.serve(server));
        player().connect(client).await.unwrap();
        assert_eq!(peer(&mut hub).to_string(), seen);
    }
}
