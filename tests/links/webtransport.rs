//! What is particular to the WebTransport link, seen partly by a plain WebTransport client.

use std::net::UdpSocket;
use std::time::Duration;

use subs_runtime::link::{DatagramSender, LinkReceiver, Listener};
use subs_runtime::webtransport::{self, Identity, Sha256Digest, Trust};
use subs_runtime::{CloseCause, CloseCode, Config, Origins};
use subs_tests::links::Tls;
use tokio::io::AsyncReadExt;
use wtransport::endpoint::ConnectOptions;
use wtransport::error::ConnectingError;
use wtransport::{ClientConfig, Connection, Endpoint, RecvStream, SendStream};

use crate::certificates::{identity, trust};
use crate::game::*;

struct Server {
    _listener: Listener,
    url: String,
    hash: Sha256Digest,
}

impl Server {
    async fn start(hub: &Game, origins: Origins) -> Self {
        let identity = identity();
        let listener = webtransport::listen("127.0.0.1:0", hub.acceptor(), origins, &identity);
        let listener = listener.await.unwrap();
        Self {
            url: format!("https://{}", listener.local_addr()),
            hash: identity.certificate_chain().as_slice()[0].hash(),
            _listener: listener,
        }
    }

    fn trust(&self) -> Trust {
        Trust::hashes([self.hash.clone()])
    }

    async fn visit_from(&self, origin: &str) -> Result<Connection, ConnectingError> {
        let config = ClientConfig::builder()
            .with_bind_address(([127, 0, 0, 1], 0).into())
            .with_server_certificate_hashes([self.hash.clone()])
            .build();
        let options = ConnectOptions::builder(&self.url).add_header("origin", origin);
        Endpoint::client(config).unwrap().connect(options).await
    }

    async fn greet(&self) -> (Connection, SendStream, RecvStream) {
        let connection = self.visit_from("http://localhost").await.unwrap();
        let (mut send, recv) = connection.open_bi().await.unwrap().await.unwrap();
        let hello = [&(HELLO.len() as u32).to_le_bytes(), HELLO].concat();
        send.write_all(&hello).await.unwrap();
        (connection, send, recv)
    }
}

#[tokio::test]
async fn a_session_outlives_its_listener_and_gets_datagrams() {
    let mut hub = game();
    let server = Server::start(&hub, Origins::default()).await;
    let client = player().connect_webtransport(&server.url, server.trust());
    let client = client.await.unwrap();
    drop(server);
    assert_eq!(play(&mut hub, client).await, 1);
}

#[tokio::test]
async fn snapshots_go_in_frames_if_a_packet_could_not_hold_a_datagram() {
    let mut hub = Game::new(Config::default().max_datagram_bytes(4000)).unwrap();
    let server = Server::start(&hub, Origins::default()).await;
    let client = player().connect_webtransport(&server.url, server.trust());
    assert_eq!(play(&mut hub, client.await.unwrap()).await, 0);
}

#[tokio::test]
async fn the_smallest_buffers_work() {
    let mut hub = Game::new(Config::default().link_buffer_bytes(1 << 10)).unwrap();
    let server = Server::start(&hub, Origins::default()).await;
    let small = player().link_buffer_bytes(1 << 10);
    let client = small.connect_webtransport(&server.url, server.trust());
    assert_eq!(play(&mut hub, client.await.unwrap()).await, 1);
}

#[tokio::test]
async fn both_sides_take_tls_settings_of_their_own() {
    let (mut hub, tls) = (game(), Tls::self_signed());
    let (server, client) = ((*tls.server).clone(), (*tls.client).clone());
    let listener = webtransport::listen_with("127.0.0.1:0", hub.acceptor(), Origins::any(), server);
    let listener = listener.await.unwrap();
    let url = format!("https://localhost:{}", listener.local_addr().port());
    let client = player().connect_webtransport(&url, client.into());
    play(&mut hub, client.await.unwrap()).await;
}

#[tokio::test]
async fn each_address_of_a_name_is_tried() {
    let silent = ["127.0.0.1:0", "[::1]:0"].map(|address| UdpSocket::bind(address).unwrap());
    let [silent_v4, silent_v6] = silent.each_ref().map(|socket| socket.local_addr().unwrap());
    for address in ["127.0.0.1:0", "[::1]:0"] {
        let (mut hub, identity) = (game(), identity());
        let listener = webtransport::listen(address, hub.acceptor(), Origins::any(), &identity);
        let listener = listener.await.unwrap();
        // Far more of one family than the handshake's timeout has time for.
        let many = if listener.local_addr().is_ipv6() { silent_v4 } else { silent_v6 };
        let addresses = [vec![many; 100], vec![silent_v4, silent_v6, listener.local_addr()]];
        let connect = |trust| {
            webtransport::connect_at(player(), "https://localhost", addresses.concat(), trust)
        };

        let problem = unreachable(connect(Trust::hashes([])).await);
        assert!(problem.contains("certificate"), "{problem}");
        play(&mut hub, connect(trust(&identity)).await.unwrap()).await;
    }
}

#[tokio::test]
async fn a_certificate_that_is_not_trusted_is_refused() {
    let hub = game();
    let server = Server::start(&hub, Origins::default()).await;
    for trust in [Trust::hashes([Sha256Digest::new([0; 32])]), Trust::system()] {
        let problem = unreachable(player().connect_webtransport(&server.url, trust).await);
        assert!(problem.contains("certificate"), "{problem}");
    }
}

#[tokio::test]
async fn a_key_of_another_certificate_is_an_error() {
    let chain = identity().certificate_chain().clone();
    let mixed = Identity::new(chain, identity().private_key().clone_key());
    let listener = webtransport::listen("127.0.0.1:0", game().acceptor(), Origins::any(), &mixed);
    let error = listener.await.unwrap_err();
    assert!(error.to_string().contains("KeyMismatch"), "{error}");
}

#[tokio::test]
async fn only_allowed_pages_get_in() {
    let hub = game();
    let server = Server::start(&hub, Origins::only(["https://game.example"]).unwrap()).await;
    assert!(server.visit_from("https://game.example").await.is_ok());
    let refused = server.visit_from("https://else.example").await;
    assert!(matches!(refused, Err(ConnectingError::SessionRejected)));
}

#[tokio::test]
async fn the_connection_stays_open_until_the_page_has_read_its_kick() {
    let mut hub = Game::new(Config::default().close_timeout(Duration::from_secs(60))).unwrap();
    let server = Server::start(&hub, Origins::default()).await;
    let (connection, mut send, mut recv) = server.greet().await;
    let session = joined(&mut hub).await;
    hub.kick(session, CloseCode::game(4100), "bye");
    hub.tick();

    let mut stream = Vec::new();
    recv.read_to_end(&mut stream).await.unwrap();
    assert_eq!(stream[4], WELCOME);
    assert!(stream.ends_with(&[6, 0, 0, 0, KICK, 0x04, 0x10, b'b', b'y', b'e']));
    assert!(connection.quic_connection().close_reason().is_none());
    assert!(hub.next_input().is_none());

    // The server may close before it has acknowledged this.
    let _ = send.finish().await;
    connection.closed().await;
    assert_eq!(left(&mut hub).await.1, CloseCause::Server);
}

#[tokio::test]
async fn an_oversized_message_is_refused_on_its_prefix() {
    let mut hub = game();
    let server = Server::start(&hub, Origins::default()).await;
    let (connection, mut send, mut recv) = server.greet().await;
    joined(&mut hub).await;
    send.write_all(&16_385_u32.to_le_bytes()).await.unwrap();
    recv.read_to_end(&mut Vec::new()).await.unwrap();
    drop((connection, send, recv));
    assert_eq!(left(&mut hub).await.0, CloseCode::MESSAGE_TOO_LARGE);
}

#[tokio::test]
async fn a_session_with_no_stream_counts_as_a_handshake() {
    let patient = Config::default().handshake_timeout(Duration::from_secs(60));
    let hub = Game::new(patient.max_handshakes(1)).unwrap();
    let server = Server::start(&hub, Origins::default()).await;
    let _silent = server.visit_from("http://localhost").await.unwrap();
    let client = player().connect_webtransport(&server.url, server.trust());
    let error = client.await.unwrap_err();
    assert!(error.to_string().contains("4007"), "{error}");
}

#[tokio::test]
async fn the_client_ignores_a_datagram_of_another_kind() {
    let [mut server, mut client] = webtransport::pair(Config::default()).await.unwrap();
    let snapshots = [4, 1, 0, 0, 0];
    for datagram in [&[KICK, 0xe8, 0x03][..], &[], &snapshots] {
        assert!(server.datagrams.try_send_unreliable(datagram));
    }
    assert_eq!(client.receiver.recv(100).await.unwrap(), snapshots);
}
