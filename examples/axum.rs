//! A game's WebSocket as one route of an axum server, on the same port as its pages.
//!
//! Run it with `cargo run --features websocket --example axum`.

use std::io;
use std::net::SocketAddr;

use axum::Router;
use axum::body::Body;
use axum::extract::{ConnectInfo, Request, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::serve::ListenerExt;
use hyper_util::rt::TokioIo;
use subs_runtime::prelude::*;
use subs_runtime::{Acceptor, Origins, tcp, websocket};
use tokio::net::TcpListener;

#[derive(Debug, NetEvent)]
#[broadcast]
struct Announcement {
    #[field(max = 100)]
    text: String,
}

#[derive(Debug, EventSet)]
enum Events {
    Announcement(Announcement),
}

/// Serves a page at `/` and the game at `/play`.
pub async fn serve(listener: TcpListener, acceptor: Acceptor, origins: Origins) -> io::Result<()> {
    let app = Router::new()
        .route("/", get(async || "The game is at /play."))
        .route("/play", get(play))
        .with_state((acceptor.clone(), origins));
    // Small kernel buffers let the hub see that a client is slow. The socket is out of reach once
    // axum has it, so this applies to every route.
    let listener = listener.tap_io(move |socket| {
        if let Err(error) = tcp::tune(socket, &acceptor) {
            eprintln!("could not bound a socket's buffers: {error}");
        }
    });
    let app = app.into_make_service_with_connect_info::<SocketAddr>();
    axum::serve(listener, app).await
}

async fn play(
    State((acceptor, origins)): State<(Acceptor, Origins)>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
) -> Response {
    let response = match websocket::respond(&request, &origins) {
        Ok(response) => response,
        Err(rejection) => return rejection.response().into_response(),
    };
    // The upgrade happens once the response is out, and counts as part of the handshake. Behind
    // a proxy, take `peer` from a header that the proxy sets.
    tokio::spawn(acceptor.for_peer(peer).serve_opening(async move {
        let upgraded = hyper::upgrade::on(request).await;
        let stream = TokioIo::new(upgraded.map_err(io::Error::other)?);
        Ok(websocket::link(stream))
    }));
    response.map(|()| Body::empty())
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut hub = Hub::<Events>::new(Config::default())?;
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("ws://{}/play", listener.local_addr()?);
    // A public server names its pages: `Origins::only(["https://game.example"])?`.
    tokio::spawn(serve(listener, hub.acceptor(), Origins::loopback()));

    let mut client = Client::<Events>::builder().connect_websocket(&url).await?;
    while let Some(input) = hub.next_input() {
        if let Input::Joined { session, .. } = input {
            let text = format!("{session:?} has joined at {url}");
            hub.emit(&Announcement { text });
        }
    }
    hub.shutdown().await;
    while let Ok(incoming) = client.recv().await {
        if let Incoming::Event { event, .. } = incoming {
            let Events::Announcement(announcement) = event;
            println!("{}", announcement.text);
        }
    }
    Ok(())
}
