//! Commands of which only the newest matters, and what a client is told of its drops.

use subs_runtime::prelude::*;
use subs_runtime::testing::TestHub;
use subs_tests::links::Kind;
use tokio::time::sleep;

use crate::game::*;

/// Steers, and gives the datagram that the client would send.
fn datagram(client: &mut Manual, number: u32) -> Vec<u8> {
    client.core.send(&Steer(number)).unwrap();
    let mut datagram = Vec::new();
    client.core.send_datagrams(|bytes| {
        datagram = bytes.to_vec();
        true
    });
    datagram
}

#[tokio::test(start_paused = true)]
async fn the_final_stop_arrives_after_a_hiccup() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    for number in (0..=60).rev() {
        client.core.send(&Steer(number)).unwrap();
        client.flush().await;
    }
    settle().await;
    assert_eq!(inputs(&mut hub).len(), 10);
    assert_eq!(play(&mut hub, 1).await, ["Steer(0)"]);
    assert_eq!(play(&mut hub, 15).await, [""; 0]);
    client.exchange().await;
    assert_eq!(
        (hub.command_stats()[1].over_rate, client.core.stats().commands_over_rate),
        (50, 50)
    );
}

#[test]
fn what_is_held_keeps_to_the_rate() {
    let mut hub = TestHub::<Events, Commands>::new(config().tick_rate(50));
    let player = hub.join();
    let mut taken = Vec::new();
    for tick in 0..510 {
        if tick < 500 {
            hub.send(player, &Steer(tick));
        }
        taken.extend(inputs(&mut hub));
        hub.tick();
    }
    // A `Joined`, a burst, and ten a second.
    assert!((110..=112).contains(&taken.len()), "{}", taken.len());
    assert_eq!(taken.last().unwrap(), "Steer(499)");
    let stats = hub.session_stats(player).unwrap();
    assert_eq!(stats.commands + stats.commands_dropped, 500);
}

#[tokio::test(start_paused = true)]
async fn one_that_is_overtaken_is_discarded() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    let sent = [1, 2, 3].map(|number| datagram(&mut client, number));
    for index in [0, 2, 1, 2] {
        client.wire.as_mut().unwrap().send(&sent[index]).await;
    }
    settle().await;
    assert_eq!(inputs(&mut hub), ["Steer(1)", "Steer(3)"]);
    assert_eq!(hub.command_stats()[1].stale, 2);
}

#[tokio::test(start_paused = true)]
async fn a_lost_datagram_follows_on_the_stream_but_never_after_a_break() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    datagram(&mut client, 1);
    for expected in [&["Steer(1)"][..], &[]] {
        sleep(ms(1000)).await;
        client.exchange().await;
        assert_eq!(inputs(&mut hub), expected);
    }

    for is_datagram in [true, false] {
        if is_datagram {
            datagram(&mut client, 2);
        } else {
            client.core.send(&Steer(2)).unwrap();
            client.core.next_message();
        }
        client.cut().await;
        client.reattach(&hub).await;
        assert_eq!(inputs(&mut hub), ["detached 4001", "reattached"]);
    }

    client.cut().await;
    (3..9).for_each(|number| client.core.send(&Steer(number)).unwrap());
    client.reattach(&hub).await;
    assert_eq!(inputs(&mut hub), ["detached 4001", "reattached", "Steer(8)"]);
}

#[tokio::test(start_paused = true)]
async fn datagrams_alone_do_not_keep_a_link_alive() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    let mut taken = Vec::new();
    for number in 0..21 {
        let steer = datagram(&mut client, number);
        client.wire.as_mut().unwrap().send(&steer).await;
        taken.extend(play(&mut hub, 10).await);
    }
    assert_eq!(taken.last().unwrap(), "detached 4009");
}

/// A stream that carries nothing after the first message, so that only a datagram gets through.
struct FirstOnly<S>(S, bool);

impl<S: subs_runtime::link::LinkSender> subs_runtime::link::LinkSender for FirstOnly<S> {
    async fn send(&mut self, message: &[u8]) -> std::io::Result<()> {
        if std::mem::replace(&mut self.1, true) { Ok(()) } else { self.0.send(message).await }
    }

    async fn close(&mut self, code: CloseCode, reason: &str) {
        self.0.close(code, reason).await;
    }
}

#[tokio::test]
async fn it_arrives_on_every_link_and_as_a_datagram_where_there_are_any() {
    use subs_runtime::link::{DatagramSender, Link};

    for &kind in Kind::ALL {
        let (mut hub, [server, near]) = (game(), kind.pair().await);
        let has_datagrams = server.datagrams.supports_unreliable();
        tokio::spawn(hub.acceptor().serve(server));
        let player = if has_datagrams {
            let link = Link::new(FirstOnly(near.sender, false), near.receiver);
            Player::builder().connect(link.with_datagrams(near.datagrams)).await
        } else {
            Player::builder().connect(near).await
        };
        let player = player.unwrap();
        player.send(&Steer(5)).unwrap();
        let mut taken = Vec::new();
        while taken.len() < 2 {
            taken.extend(inputs(&mut hub));
            tokio::task::yield_now().await;
        }
        assert_eq!(taken, ["joined", "Steer(5)"], "{kind:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_learns_of_its_drops_with_no_window_too() {
    let mut hub = Game::new(Config::default()).unwrap();
    let player = Player::builder().connect_local(hub.acceptor()).await.unwrap();
    (0..14).for_each(|number| player.send(&Step(number)).unwrap());
    play(&mut hub, 12).await;
    assert_eq!(player.stats().commands_over_rate, 4);
}
