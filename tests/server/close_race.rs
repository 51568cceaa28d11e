//! A link that closes its session while the tick is deciding what to give it.

use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Wake, Waker};

use subs_runtime::SessionStats;
use subs_runtime::prelude::*;
use tokio::io::AsyncWriteExt;

use crate::harness::*;

/// The server's task for one connection, which runs only when the test says.
struct Task(Mutex<Option<Pin<Box<dyn Future<Output = ()> + Send>>>>);

impl Task {
    fn run(&self, waker: &Waker) {
        let mut task = self.0.lock().unwrap();
        let context = &mut Context::from_waker(waker);
        task.take_if(|task| task.as_mut().poll(context).is_ready());
    }

    /// Its parts hand over to each other, so it takes a few turns to do all that it can.
    fn run_dry(&self) {
        (0..4).for_each(|_| self.run(Waker::noop()));
    }
}

impl Wake for Task {
    fn wake(self: Arc<Self>) {
        self.run_dry();
    }
}

async fn join(hub: &mut Game) -> (Peer, Arc<Task>) {
    let (stream, server) = tokio::io::duplex(1 << 16);
    let serving = hub.acceptor().serve(subs_runtime::tcp::link(server));
    let task = Arc::new(Task(Mutex::new(Some(Box::pin(serving)))));
    let mut peer = Peer::over(stream);
    peer.send(HELLO).await;
    task.run_dry();
    peer.take().await;
    inputs(hub);
    (peer, task)
}

/// What the client heard before its `KICK`, and what the hub says at its `Left`.
async fn outcome(hub: &mut Game, mut peer: Peer, task: &Task) -> (Vec<Heard>, SessionStats) {
    peer.stream.shutdown().await.unwrap();
    task.run_dry();
    assert_eq!(peer.kicked().await.code, CloseCode::PROTOCOL_ERROR);
    let Some(Input::Left { stats, .. }) = hub.next_input() else { panic!("nobody left") };
    (peer.heard(), stats)
}

#[tokio::test(start_paused = true)]
async fn a_frame_that_the_running_tick_publishes_goes_before_the_kick() {
    let mut hub = game(Config::default());
    let (_first, first_task) = join(&mut hub).await;
    // Frames are published 64 at a time, so the first link is woken before the last has its frame.
    let _between: Vec<_> = (1..64).map(|_| hub.acceptor().open(()).unwrap()).collect();
    let (mut last, last_task) = join(&mut hub).await;
    first_task.run(&Waker::from(Arc::clone(&last_task)));
    last.send(b"rubbish").await;
    hub.emit(&Note(0));
    hub.tick();

    let (heard, stats) = outcome(&mut hub, last, &last_task).await;
    assert_eq!((heard, stats.traffic.delivered), (notes(0..1), 1));
}

#[tokio::test(start_paused = true)]
async fn a_link_that_closes_after_it_was_found_ready_is_given_nothing() {
    let mut hub = game(Config::default());
    let (mut peer, task) = join(&mut hub).await;
    peer.send(b"rubbish").await;
    hub.emit(&Note(0));
    hub.tick_with_state(|_, _| task.run_dry());

    let (heard, stats) = outcome(&mut hub, peer, &task).await;
    assert_eq!((heard, stats.traffic.delivered, stats.traffic.abandoned), (vec![], 0, 1));
}

#[tokio::test(start_paused = true)]
async fn a_link_that_closes_tells_of_the_losses_so_far_and_the_hub_counts_no_more() {
    let mut hub = game(Config::default().log_ticks(1));
    let (mut peer, task) = join(&mut hub).await;
    for number in 0..10 {
        if number == 5 {
            peer.send(b"rubbish").await;
            task.run_dry();
        }
        hub.emit(&Note(number));
        hub.tick();
    }

    let (heard, SessionStats { traffic, .. }) = outcome(&mut hub, peer, &task).await;
    assert_eq!(heard, [notes(0..1), vec![Heard::Lost(3)]].concat());
    assert_eq!((traffic.delivered, traffic.lost, traffic.abandoned), (1, 3, 6));
}
