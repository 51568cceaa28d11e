//! The TCP link under tokio-rustls, on loopback.

use subs_runtime::link::Listener;
use subs_runtime::prelude::*;
use subs_runtime::{ConnectError, tcp};
use subs_tests::links::Tls;
use tokio::io::AsyncReadExt;

use crate::harness::*;

async fn listen(hub: &Game, tls: &Tls) -> Listener {
    let tls = tls.clone();
    tcp::listen_with("127.0.0.1:0", hub.acceptor(), move |stream| tls.accept(stream)).await.unwrap()
}

async fn connect(listener: &Listener, tls: &Tls) -> Result<Player, ConnectError> {
    Player::builder().connect_tcp_with(listener.local_addr(), |stream| tls.connect(stream)).await
}

#[tokio::test]
async fn events_commands_and_the_kick_cross_tls() {
    let tls = Tls::self_signed();
    let mut hub = game(Config::default());
    let listener = listen(&hub, &tls).await;
    let mut player = connect(&listener, &tls).await.unwrap();
    assert!(matches!(hub.next_input(), Some(Input::Joined { peer: Some(_), .. })));

    player.send(&Step(0)).unwrap();
    let arriving = async {
        loop {
            match inputs(&mut hub) {
                seen if seen.is_empty() => tokio::task::yield_now().await,
                seen => break seen,
            }
        }
    };
    let seen = tokio::time::timeout(PATIENCE, arriving).await.unwrap();
    assert_eq!(seen, steps(player.session(), 0..1));

    // Several frames, each of several TLS records, and more than the sockets hold.
    (0..200).for_each(|_| hub.emit(&blob(2000)));
    hub.kick(player.session(), CloseCode::KICKED, "goodbye");
    hub.tick();
    for _ in 0..200 {
        assert_eq!(
            Heard::from(player.recv().await.unwrap()),
            Heard::Event(Events::Blob(blob(2000)))
        );
    }
    assert_eq!(player.recv().await.unwrap_err().reason, "goodbye");
    hub.shutdown().await;
    assert_eq!(inputs(&mut hub), closed_by_server(player.session(), CloseCode::KICKED));
}

#[tokio::test]
async fn a_client_without_tls_or_without_trust_fails_and_the_listener_goes_on() {
    let (tls, distrustful) = (Tls::self_signed(), Tls::self_signed());
    let mut hub = game(Config::default());
    let listener = listen(&hub, &tls).await;

    Player::builder().connect_tcp(listener.local_addr()).await.unwrap_err();
    let error = connect(&listener, &distrustful).await.unwrap_err();
    assert!(error.to_string().contains("certificate"), "{error}");

    let player = connect(&listener, &tls).await.unwrap();
    assert_eq!(inputs(&mut hub), [Seen::Joined(player.session())]);
}

#[tokio::test]
async fn a_tls_handshake_that_never_starts_runs_into_the_handshake_timeout() {
    let hub = game(Config::default().handshake_timeout(ms(20)));
    let listener = listen(&hub, &Tls::self_signed()).await;
    let mut mute = tokio::net::TcpStream::connect(listener.local_addr()).await.unwrap();
    let read = tokio::time::timeout(PATIENCE, mute.read(&mut [0])).await;
    assert_eq!((read.unwrap().unwrap(), hub.stats().failed_handshakes), (0, 1));
}
