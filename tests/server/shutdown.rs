//! The end of a hub, and of a listener.

use std::pin::pin;
use std::sync::{Arc, mpsc};
use std::task::{Context, Wake, Waker};

use subs_runtime::prelude::*;
use subs_runtime::{CloseCause, tcp};
use tokio::time::{Instant, sleep};

use crate::harness::*;

/// An executor that knows nothing of tokio, and polls again only when it is woken.
fn block_on(future: impl Future<Output = ()>) {
    struct Signal(mpsc::Sender<()>);
    impl Wake for Signal {
        fn wake(self: Arc<Self>) {
            let _ = self.0.send(());
        }
    }
    let (sender, woken) = mpsc::channel();
    let waker = Waker::from(Arc::new(Signal(sender)));
    let mut future = pin!(future);
    while future.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
        woken.recv_timeout(PATIENCE).expect("never woken");
    }
}

#[test]
fn a_hub_runs_and_shuts_down_on_a_thread_outside_tokio() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut hub = game(Config::default());
    let listener = runtime.block_on(tcp::listen("127.0.0.1:0", hub.acceptor())).unwrap();
    let connect = |_| runtime.block_on(Player::builder().connect_tcp(listener.local_addr()));
    let players: Vec<_> = (0..20).map(connect).map(Result::unwrap).collect();
    assert_eq!(inputs(&mut hub).len(), 20);

    hub.emit(&Note(0));
    block_on(hub.shutdown());
    let seen = inputs(&mut hub);
    assert_eq!(seen.len(), 20);
    for mut player in players {
        assert!(seen.contains(&closed_by_server(player.session(), CloseCode::SHUTDOWN)[0]));
        assert_eq!([Heard::from(runtime.block_on(player.recv()).unwrap())], notes(0..1)[..]);
        assert_eq!(runtime.block_on(player.recv()).unwrap_err().code, CloseCode::SHUTDOWN);
    }
}

#[test]
fn shutdown_is_ready_with_no_session_and_when_the_runtime_has_gone() {
    block_on(game(Config::default()).shutdown());

    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut hub = game(Config::default());
    let mut player = runtime.block_on(player(&mut hub));
    drop(runtime);
    block_on(hub.shutdown());
    let left = Seen::Left(player.session(), CloseCode::LINK_FAILED, CloseCause::Link);
    assert_eq!(inputs(&mut hub), [left]);
    assert_eq!(player.try_recv().unwrap_err().code, CloseCode::LINK_FAILED);
}

#[tokio::test(start_paused = true)]
async fn shutdown_waits_for_a_deaf_peer_only_until_the_close_timeout() {
    let mut hub = game(Config::default());
    let deaf = Peer::join_over(&mut hub, 100).await;
    hub.emit(&blob(2000));
    let start = Instant::now();
    tokio::join!(hub.shutdown(), hub.shutdown());
    assert_eq!(start.elapsed(), ms(3000));
    assert_eq!(inputs(&mut hub), closed_by_server(deaf.session(), CloseCode::SHUTDOWN));
}

#[tokio::test(start_paused = true)]
async fn shutdown_reaches_those_not_yet_seen_those_in_the_hook_and_those_to_come() {
    let mut hub = game(Config::default());
    let mut unseen = Player::builder().connect_local(hub.acceptor()).await.unwrap();
    let slow = hub.acceptor_with(|_| async {
        sleep(ms(100)).await;
        Ok(())
    });
    let in_the_hook = tokio::spawn(Player::builder().connect_local(slow));
    settle().await;
    hub.shutdown().await;

    assert_eq!(unseen.recv().await.unwrap_err().code, CloseCode::SHUTDOWN);
    assert_eq!(refusal(in_the_hook.await.unwrap()).code, CloseCode::SHUTDOWN);
    assert_eq!(
        refusal(Player::builder().connect_local(hub.acceptor()).await).code,
        CloseCode::SHUTDOWN
    );
    let [left] = closed_by_server(unseen.session(), CloseCode::SHUTDOWN);
    assert_eq!(inputs(&mut hub), [Seen::Joined(unseen.session()), left]);
}

#[tokio::test(start_paused = true)]
async fn dropping_the_hub_closes_every_link_and_ends_every_task() {
    let mut hub = game(Config::default());
    let (acceptor, emitter) = (hub.acceptor(), hub.emitter(1));
    let connect = || Player::builder().connect_local(acceptor.clone());
    let (seen, fetched) = (connect().await.unwrap(), connect().await.unwrap());
    assert!(hub.next_input().is_some());
    let unseen = connect().await.unwrap();
    drop(hub);

    emitter.emit(&Note(0));
    for mut player in [seen, fetched, unseen] {
        let closed = player.recv().await.unwrap_err();
        assert_eq!((closed.code, closed.cause), (CloseCode::SHUTDOWN, CloseCause::Server));
    }
    assert_eq!(refusal(connect().await).code, CloseCode::SHUTDOWN);
    settle().await;
    assert_eq!(tokio::runtime::Handle::current().metrics().num_alive_tasks(), 0);
}

#[tokio::test]
async fn sessions_outlive_their_listener() {
    let mut hub = game(Config::default());
    let listener = tcp::listen("127.0.0.1:0", hub.acceptor()).await.unwrap();
    let mut player = Player::builder().connect_tcp(listener.local_addr()).await.unwrap();
    drop(listener);
    inputs(&mut hub);
    hub.emit(&Note(0));
    hub.tick();
    assert_eq!([Heard::from(player.recv().await.unwrap())], notes(0..1)[..]);
}
