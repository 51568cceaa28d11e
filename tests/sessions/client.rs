//! The async client returns by itself.

use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use subs_runtime::prelude::*;
use subs_runtime::{Acceptor, ClientBuilder, ConnectError, RequestError, local, tcp};
use subs_tests::links::{AnyLink, erase};
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep};

use crate::game::*;

/// A way to the server that a test can cut. Its links are in process and streams by turns.
#[derive(Clone, Default)]
pub(crate) struct Network(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    is_down: bool,
    connection: Option<AbortHandle>,
    dialed_at: Vec<Instant>,
}

impl Network {
    pub(crate) async fn connect(
        &self,
        hub: &mut Game,
        builder: ClientBuilder<Events, Commands>,
    ) -> Player {
        let (network, acceptor) = (self.clone(), hub.acceptor());
        let dial = move || std::future::ready(network.dial(&acceptor));
        let player = builder.reconnect(true).connect_with(dial).await.unwrap();
        assert_eq!(inputs(hub), ["joined"]);
        player
    }

    fn dial(&self, acceptor: &Acceptor) -> io::Result<AnyLink> {
        let state = &mut *self.0.lock().unwrap();
        state.dialed_at.push(Instant::now());
        let [server, client] = match state.dialed_at.len() % 2 {
            _ if state.is_down => return Err(io::ErrorKind::NetworkUnreachable.into()),
            0 => <[_; 2]>::from(tokio::io::duplex(1 << 16)).map(tcp::link).map(erase),
            _ => {
                let (server, client) = local::pair();
                [erase(server), erase(client)]
            }
        };
        state.connection = Some(tokio::spawn(acceptor.serve(server)).abort_handle());
        Ok(client)
    }

    pub(crate) fn go_down(&self) {
        let state = &mut *self.0.lock().unwrap();
        state.is_down = true;
        state.connection.take().unwrap().abort();
    }

    pub(crate) fn come_up(&self) {
        self.0.lock().unwrap().is_down = false;
    }

    fn waits(&self) -> Vec<Duration> {
        self.0.lock().unwrap().dialed_at.windows(2).map(|pair| pair[1] - pair[0]).collect()
    }
}

#[tokio::test(start_paused = true)]
async fn it_returns_and_reports_that_in_order_with_its_other_input() {
    let (mut hub, network) = (game(), Network::default());
    let mut player = network.connect(&mut hub, Player::builder()).await;
    for round in 0..3 {
        trade(&mut hub, 0..2).await;
        network.go_down();
        settle().await;
        trade(&mut hub, 2..4).await;
        player.send(&Step(round)).unwrap();
        assert_eq!(play(&mut hub, 50).await, ["detached 4001"]);
        network.come_up();
        assert_eq!(play(&mut hub, 25).await, ["reattached".to_owned(), format!("Step({round})")]);
        let in_between = vec!["detached 4001".into(), "reattached".into()];
        assert_eq!(heard_by(&mut player), [trades(0..2), in_between, trades(2..4)].concat());
    }
    player.close().await;
    settle().await;
    assert_eq!(inputs(&mut hub), ["left 1000"]);
}

#[tokio::test(start_paused = true)]
async fn it_waits_longer_each_time_unlike_others_and_gives_up_after_the_window() {
    let mut hub = game();
    let mut all_waits = Vec::new();
    for _ in 0..2 {
        let network = Network::default();
        let mut player = network.connect(&mut hub, Player::builder()).await;
        network.go_down();
        let (start, reply) = (Instant::now(), player.request(&Buy(1)));
        assert!(matches!(player.recv().await, Ok(Incoming::Detached { .. })));
        assert_eq!(player.recv().await.unwrap_err().code, CloseCode::SESSION_EXPIRED);
        assert!((WINDOW..WINDOW + ms(5)).contains(&start.elapsed()));
        assert!(matches!(reply.await, Err(RequestError::CutOff(_) | RequestError::TimedOut)));
        let waits = network.waits();
        for (wait, longest) in waits.iter().zip([100, 200, 400, 800, 1600, 2000, 2000]) {
            assert!((ms(longest / 2)..=ms(longest + 2)).contains(wait), "{waits:?}");
        }
        all_waits.push(waits);
        inputs(&mut hub);
    }
    assert_ne!(all_waits[0], all_waits[1]);
}

#[tokio::test(start_paused = true)]
async fn it_returns_from_a_silence_that_the_server_has_not_noticed() {
    let mut hub = Game::new(config().silence_limit(ms(600_000))).unwrap();
    let (acceptor, mut hops) = (hub.acceptor(), 0);
    let dial = move || {
        let ((near, mut left), (mut right, far)) =
            (tokio::io::duplex(4096), tokio::io::duplex(4096));
        tokio::spawn(acceptor.serve(tcp::link(far)));
        hops += 1;
        let lasts = if hops == 1 { ms(500) } else { Duration::MAX };
        tokio::spawn(async move {
            _ = tokio::time::timeout(lasts, tokio::io::copy_bidirectional(&mut left, &mut right))
                .await;
            std::future::pending::<()>().await;
        });
        std::future::ready(Ok(tcp::link(near)))
    };
    let builder = Player::builder().reconnect(true).silence_limit(ms(3000));
    let mut player = builder.connect_with(dial).await.unwrap();
    assert_eq!(play(&mut hub, 10).await, ["joined"]);
    hub.emit(&Trade(0));
    assert_eq!(play(&mut hub, 100).await, ["detached 4001", "reattached"]);
    assert_eq!(heard_by(&mut player), ["detached 4009", "reattached", "Trade(0)"]);
}

#[tokio::test(start_paused = true)]
async fn closing_or_dropping_it_ends_its_attempts() {
    let mut hub = game();
    for is_dropped in [false, true] {
        let network = Network::default();
        let player = network.connect(&mut hub, Player::builder()).await;
        network.go_down();
        sleep(ms(1000)).await;
        if is_dropped {
            drop(player)
        } else {
            player.close().await
        }
        let attempts = network.waits().len();
        network.come_up();
        assert_eq!(play(&mut hub, 50).await, ["detached 4001"]);
        assert_eq!(network.waits().len(), attempts);
    }
}

#[tokio::test(start_paused = true)]
async fn a_call_that_cannot_dial_again_refuses_to_promise_it() {
    let outcome = Player::builder().reconnect(true).connect(local::pair().0).await;
    let Err(ConnectError::Io(error)) = outcome else { panic!("{outcome:?}") };
    assert!(error.to_string().contains("use `connect_with`"));
}
