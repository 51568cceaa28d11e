//! The last messages on a link that is slow or half broken.

use subs_runtime::link::{LinkReceiver, LinkSender};
use subs_runtime::prelude::*;
use subs_runtime::{CloseCause, local};
use tokio::time::sleep;

use crate::harness::*;

#[tokio::test(start_paused = true)]
async fn a_link_is_read_for_a_moment_after_a_send_has_failed() {
    for says_bye in [true, false] {
        let mut hub = game(Config::default());
        let (server, mut client) = local::pair();
        tokio::spawn(hub.acceptor().serve(server));
        client.sender.send(HELLO).await.unwrap();
        client.receiver.recv(1 << 16).await.unwrap();
        let [Seen::Joined(session)] = inputs(&mut hub)[..] else { panic!("nobody joined") };
        drop(client.receiver);
        hub.emit(&Note(0));
        hub.tick();

        sleep(ms(200)).await;
        client.sender.send(&step(0)).await.unwrap();
        let left = if says_bye {
            client.sender.send(&[BYE, 0xe8, 0x03]).await.unwrap();
            Seen::Left(session, CloseCode::NORMAL, CloseCause::Client)
        } else {
            Seen::Left(session, CloseCode::LINK_FAILED, CloseCause::Link)
        };
        sleep(ms(51)).await;
        assert_eq!(inputs(&mut hub), [steps(session, 0..1), vec![left]].concat());
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_link_gets_a_loss_count_and_its_kick_in_place_of_its_last_frames() {
    let mut hub = game(Config::default().max_snapshot_bytes(2100).max_frame_bytes(4200));
    let mut peer = Peer::join_over(&mut hub, 100).await;
    (0..16).for_each(|_| hub.emit(&blob(2000)));
    hub.kick(peer.session(), CloseCode::KICKED, "");
    hub.tick();
    let mut messages = Vec::new();
    while let Some(message) = peer.recv().await {
        messages.push(message);
        sleep(ms(600)).await;
    }
    let kinds: Vec<u8> = messages.iter().map(|message| message[0]).collect();
    assert_eq!(kinds, [TICK, TICK, TICK, TICK, TICK, KICK]);
    // Four frames had two events each. The last has only a `LOST` block, of the other eight.
    assert_eq!(messages[4][5..], [2, 1, 0, 0, 8]);
}
