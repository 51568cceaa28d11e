//! Unreliable events on the in-process link, which has datagrams, and on a stream, which has none.

use subs_runtime::link::{DatagramSender, Link, LinkReceiver, LinkSender};
use subs_runtime::local;
use subs_runtime::prelude::*;
use tokio::time::timeout;

use crate::harness::*;

fn poses(numbers: std::ops::Range<u32>) -> Vec<Heard> {
    numbers.map(|number| Heard::Event(Events::Pose(Pose(number)))).collect()
}

#[tokio::test(start_paused = true)]
async fn a_snapshot_goes_as_a_datagram_where_the_link_has_them() {
    let mut hub = game(Config::default());
    let (mut player, mut peer) = (player(&mut hub).await, Peer::join(&mut hub).await);
    hub.emit(&Pose(0));
    hub.tick();
    assert_eq!(heard_by(&mut player).await, poses(0..1));
    assert_eq!((player.stats().datagrams, player.stats().frames), (1, 0));
    assert_eq!((player.stats().snapshots, player.stats().events), (1, 0));
    assert_eq!(peer.recv().await.unwrap()[0], TICK);
    assert_eq!(peer.heard(), poses(0..1));
}

#[tokio::test(start_paused = true)]
async fn a_snapshot_too_large_for_a_datagram_goes_in_the_frame() {
    // The datagram's headers take 9 of its 1,100 bytes, and the event's 3.
    for (len, datagrams, frames) in [(1088, 1, 0), (1089, 0, 1)] {
        let mut hub = game(Config::default());
        let mut player = player(&mut hub).await;
        let radar = Radar { bytes: vec![1; len] };
        hub.emit(&radar);
        hub.tick();
        assert_eq!(heard_by(&mut player).await, [Heard::Event(Events::Radar(radar))]);
        assert_eq!((player.stats().datagrams, player.stats().frames), (datagrams, frames));
    }
}

#[tokio::test(start_paused = true)]
async fn snapshots_share_datagrams_up_to_the_limit() {
    for (count, datagrams) in [(218, 1), (219, 2)] {
        let mut hub = game(Config::default());
        let mut player = player(&mut hub).await;
        (0..count).for_each(|number| hub.emit(&Pose(number)));
        hub.tick();
        assert_eq!(heard_by(&mut player).await, poses(0..count));
        assert_eq!(player.stats().datagrams, datagrams);
    }
}

#[tokio::test(start_paused = true)]
async fn snapshots_over_their_budget_are_cut_in_rotation_and_never_called_lost() {
    let mut hub = game(Config::default().max_snapshot_bytes(2500));
    let mut player = player(&mut hub).await;
    let all_but_the_499th = [poses(0..499), poses(500..501)].concat();
    for (count, cut, expected) in
        [(500, 0, poses(0..500)), (501, 1, poses(0..500)), (501, 1, all_but_the_499th)]
    {
        (0..count).for_each(|number| hub.emit(&Pose(number)));
        let traffic = hub.tick().traffic;
        assert_eq!((traffic.snapshots_cut, traffic.lost), (cut, 0));
        assert_eq!(heard_by(&mut player).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn datagrams_pass_a_blocked_stream_until_their_own_queue_is_full() {
    let mut hub = game(Config::default());
    let (server, mut client) = local::pair();
    tokio::spawn(hub.acceptor().serve(server));
    client.sender.send(HELLO).await.unwrap();
    settle().await;
    let [Seen::Joined(session)] = inputs(&mut hub)[..] else { panic!("nobody joined") };

    for number in 0..10 {
        hub.emit(&Note(number));
        hub.tick();
        settle().await;
    }
    for number in 0..70 {
        hub.emit(&Pose(number));
        hub.emit(&Radar { bytes: vec![1; 2000] });
        let traffic = hub.tick().traffic;
        assert_eq!((traffic.frames, traffic.skips), (0, 1), "the stream is blocked");
        assert_eq!((traffic.snapshots_delivered, traffic.snapshots_cut), (1, 1));
        settle().await;
    }
    assert_eq!(hub.session_stats(session).unwrap().datagrams_refused, 70 - 64);

    let mut numbers = Vec::new();
    while let Ok(message) = timeout(ms(1), client.receiver.recv(1 << 16)).await {
        if let [DATAGRAM, .., number, 0, 0, 0] = *message.unwrap() {
            numbers.push(number);
        }
    }
    assert_eq!(numbers, Vec::from_iter(0..64));
}

#[tokio::test(start_paused = true)]
async fn a_client_with_a_full_inbox_drops_datagrams_and_counts_them() {
    let mut hub = game(Config::default());
    // Each counts for its 9 bytes of blocks and 64 more.
    let mut player = player_from(&mut hub, Player::builder().max_inbox_bytes(3 * 73)).await;
    for number in 0..10 {
        hub.emit(&Pose(number));
        hub.tick();
        settle().await;
    }
    assert_eq!(player.stats().datagrams_dropped, 6);
    assert_eq!(heard_by(&mut player).await, poses(0..4));
}

#[tokio::test(start_paused = true)]
async fn the_datagrams_that_a_link_refuses_rotate() {
    struct OneInThree<D>(D, u32);
    impl<D: DatagramSender> DatagramSender for OneInThree<D> {
        fn supports_unreliable(&self) -> bool {
            true
        }

        fn try_send_unreliable(&mut self, datagram: &[u8]) -> bool {
            self.1 += 1;
            self.1 % 3 == 1 && self.0.try_send_unreliable(datagram)
        }
    }

    let mut hub = game(Config::default());
    let (server, client) = local::pair();
    let narrow = OneInThree(server.datagrams, 0);
    let server = Link::new(server.sender, server.receiver).with_datagrams(narrow);
    tokio::spawn(hub.acceptor().serve(server));
    let mut player = Player::builder().connect(client).await.unwrap();
    inputs(&mut hub);
    let radar = |number| Radar { bytes: vec![number; 1000] };
    for expected in [0, 1, 2, 0] {
        (0..3).for_each(|number| hub.emit(&radar(number)));
        hub.tick();
        assert_eq!(heard_by(&mut player).await, [Heard::Event(Events::Radar(radar(expected)))]);
    }
    assert_eq!(hub.session_stats(player.session()).unwrap().datagrams_refused, 8);
}
