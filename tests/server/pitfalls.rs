//! Faults that users of other libraries have met on their links.

use subs_runtime::CloseCause;
use subs_runtime::prelude::*;
use tokio::time::{advance, sleep};

use crate::harness::*;

#[tokio::test(start_paused = true)]
async fn a_pong_a_loss_count_and_a_kick_wait_for_a_full_send_path() {
    let mut hub = game(Config::default());
    let mut peer = Peer::join_over(&mut hub, 100).await;
    hub.emit(&blob(2000));
    hub.tick();
    settle().await;
    peer.send(&numbered(PING, 77)).await;
    for number in 0..12 {
        hub.emit(&Note(number));
        if number == 11 {
            hub.kick(peer.session(), CloseCode::KICKED, "enough");
        }
        assert_eq!(hub.tick().traffic.skips, 1);
        settle().await;
    }

    let messages = peer.take().await;
    let kinds: Vec<_> = messages.iter().map(|message| message[0]).collect();
    assert_eq!(kinds, [TICK, PONG, TICK, KICK]);
    assert_eq!(messages[1], numbered(PONG, 77));
    assert_eq!(peer.heard()[1..], [vec![Heard::Lost(4)], notes(4..12)].concat());
}

#[tokio::test(start_paused = true)]
async fn an_event_arrives_before_the_kick_of_its_tick() {
    const BANNED: CloseCode = CloseCode::game(4100);
    let mut hub = game(Config::default());
    let mut player = player(&mut hub).await;
    hub.emit(&Note(0));
    hub.kick(player.session(), BANNED, "cheating");
    hub.emit(&Note(1));
    hub.tick();
    hub.emit(&Note(2));
    hub.tick();
    assert_eq!(heard_by(&mut player).await, notes(0..2));
    let closed = player.recv().await.unwrap_err();
    assert_eq!(
        (closed.code, closed.cause, &*closed.reason),
        (BANNED, CloseCause::Server, "cheating")
    );
}

#[tokio::test(start_paused = true)]
async fn a_burst_larger_than_a_frame_arrives_or_is_counted() {
    // A frame takes 32 of them, and the log lasts for 8 frames.
    for (count, lost) in [(33, 0), (256, 0), (300, 44)] {
        let mut hub = game(Config::default());
        let mut player = player(&mut hub).await;
        (0..count).for_each(|_| hub.emit(&blob(2000)));
        hub.emit(&Receipt(0));
        let mut heard = Vec::new();
        for _ in 0..12 {
            hub.tick();
            heard.extend(heard_by(&mut player).await);
        }
        let mut expected = vec![Heard::Event(Events::Blob(blob(2000))); (count - lost) as usize];
        expected.extend((lost > 0).then_some(Heard::Lost(lost)));
        expected.push(Heard::Event(Events::Receipt(Receipt(0))));
        assert!(heard == expected, "{count} events: heard {}", heard.len());
        assert_eq!(inputs(&mut hub), []);
    }
}

async fn assert_healthy(hub: &mut Game, player: &mut Player) {
    hub.emit(&Note(1));
    hub.tick();
    assert_eq!(heard_by(player).await, notes(0..2));
    assert_eq!(hub.stats().traffic.skips, 0);
    sleep(ms(4000)).await;
    assert_eq!(inputs(hub), []);
}

#[tokio::test(start_paused = true)]
async fn a_long_quiet_spell_is_not_lag() {
    let mut hub = game(Config::default());
    let mut player = player(&mut hub).await;
    hub.emit(&Note(0));
    for _ in 0..3000 {
        hub.tick();
        sleep(ms(33)).await;
    }
    assert_eq!(player.stats().frames, 1);
    assert_healthy(&mut hub, &mut player).await;
}

#[tokio::test(start_paused = true)]
async fn a_game_that_pauses_skips_and_closes_nobody() {
    for pause in [15_000, 100_000] {
        let mut hub = game(Config::default());
        let mut player = player(&mut hub).await;
        hub.emit(&Note(0));
        hub.tick();
        sleep(ms(pause)).await;
        assert_healthy(&mut hub, &mut player).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_process_that_pauses_with_a_frame_under_way_skips_and_closes_nobody() {
    for pause in [15_000, 100_000] {
        let mut hub = game(Config::default());
        let mut peer = Peer::join(&mut hub).await;
        hub.emit(&Note(0));
        hub.tick();
        peer.take().await;
        // One jump, so that every timer is late.
        advance(ms(pause)).await;
        settle().await;
        hub.emit(&Note(1));
        assert_eq!(hub.tick().traffic.skips, 0);
        assert!(peer.take().await.iter().all(|message| message[0] != KICK));
        assert_eq!(peer.heard(), notes(0..2));
    }
}

#[tokio::test(start_paused = true)]
async fn catch_up_ticks_after_a_pause_close_nobody() {
    let mut hub = game(Config::default());
    let mut player = player(&mut hub).await;
    sleep(ms(15_000)).await;
    for number in 0..450 {
        hub.emit(&Receipt(number));
        hub.tick();
    }
    settle().await;
    hub.tick();
    let receipts: Vec<_> = (0..450).map(|n| Heard::Event(Events::Receipt(Receipt(n)))).collect();
    assert_eq!(heard_by(&mut player).await, receipts);
    assert_eq!(inputs(&mut hub), []);
}
