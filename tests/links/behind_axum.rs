//! The axum example's server.

use subs_runtime::{Origins, tcp, websocket};
use tokio::net::TcpListener;

use crate::game::{Game, game, play, player};
use crate::websocket::status;

#[allow(dead_code, unreachable_pub)]
#[path = "../../examples/axum.rs"]
mod example;

async fn serve(hub: &Game, origins: Origins) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("ws://{}/play", listener.local_addr().unwrap());
    tokio::spawn(example::serve(listener, hub.acceptor(), origins));
    url
}

#[tokio::test]
async fn a_game_is_played_on_an_upgraded_connection() {
    let mut hub = game();
    let url = serve(&hub, Origins::default()).await;
    play(&mut hub, player().connect_websocket(&url).await.unwrap()).await;
}

#[tokio::test]
async fn the_origin_and_the_subprotocol_are_checked() {
    let hub = game();
    let url = serve(&hub, Origins::only(["https://game.example"]).unwrap()).await;
    assert_eq!(status(&url, Some("https://game.example"), "subs").await, 101);
    assert_eq!(status(&url, Some("https://else.example"), "subs").await, 403);
    assert_eq!(status(&url, Some("https://game.example"), "chat").await, 400);
}

#[test]
fn a_plain_request_is_rejected_with_the_cause() {
    let request = websocket::http::Request::new(());
    let rejection = websocket::respond(&request, &Origins::any()).unwrap_err();
    assert_eq!(rejection.status(), 400);
    assert!(rejection.to_string().contains("Connection: upgrade"));
}

#[tokio::test]
async fn tuning_bounds_the_kernels_buffers() {
    let config = subs_runtime::Config::default().link_buffer_bytes(8 << 10);
    let hub = Game::new(config).unwrap();
    let [socket, _peer] = subs_tests::links::sockets().await.unwrap();
    tcp::tune(&socket, &hub.acceptor()).unwrap();
    let socket = tokio::net::TcpSocket::from_std_stream(socket.into_std().unwrap());
    // Linux reports twice what was asked for.
    assert!(socket.send_buffer_size().unwrap() <= 16 << 10);
    assert!(socket.recv_buffer_size().unwrap() <= 16 << 10);
}
