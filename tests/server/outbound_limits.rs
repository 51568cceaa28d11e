//! Limits on what waits for a client, each just below and just above.

use subs_runtime::DropCause;
use subs_runtime::prelude::*;
use tokio::time::sleep;

use crate::harness::*;

/// A peer that has left one frame unacknowledged for the lag limit, so is skipped from now on.
async fn lagging_peer(hub: &mut Game) -> Peer {
    let mut peer = Peer::join(hub).await;
    hub.emit(&Note(0));
    hub.tick();
    assert_eq!(peer.recv().await.unwrap()[0], TICK);
    assert_eq!(peer.heard(), notes(0..1));
    sleep(ms(1001)).await;
    peer
}

async fn catch_up(hub: &mut Game, peer: &mut Peer) -> Vec<Heard> {
    peer.acknowledge().await;
    settle().await;
    hub.tick();
    peer.take().await;
    peer.heard()
}

#[tokio::test(start_paused = true)]
async fn a_frame_is_filled_to_its_cap_and_the_rest_waits() {
    // The headers take 10 bytes.
    for (count, frames) in [(1000, &[5010][..]), (1001, &[5010, 15])] {
        let mut hub = game(Config::default().max_snapshot_bytes(2003).max_frame_bytes(5010));
        let mut peer = Peer::join(&mut hub).await;
        (0..count).for_each(|number| hub.emit(&Note(number)));
        let mut lens = Vec::new();
        for _ in 0..3 {
            hub.tick();
            lens.extend(peer.take().await.iter().map(Vec::len));
        }
        assert_eq!(lens, frames);
        assert_eq!(peer.heard(), notes(0..count));
    }
}

#[tokio::test(start_paused = true)]
async fn a_session_is_skipped_once_a_frame_is_unacknowledged_for_the_lag_limit() {
    for (age, skips) in [(999, 0), (1001, 1)] {
        let mut hub = game(Config::default());
        let mut peer = Peer::join(&mut hub).await;
        // Out of step with the pings, whose timer must not be what notices.
        sleep(ms(300)).await;
        hub.emit(&Note(0));
        hub.tick();
        sleep(ms(age)).await;
        hub.emit(&Note(1));
        assert_eq!(hub.tick().traffic.skips, skips);
        peer.take().await;
        assert_eq!(catch_up(&mut hub, &mut peer).await, notes(0..2));
    }
}

#[tokio::test(start_paused = true)]
async fn an_event_waits_for_as_many_ticks_as_the_log_has() {
    for (skipped, expected) in [(7, notes(1..2)), (8, vec![Heard::Lost(1)])] {
        let mut hub = game(Config::default());
        let mut peer = lagging_peer(&mut hub).await;
        hub.emit(&Note(1));
        (0..skipped).for_each(|_| assert_eq!(hub.tick().traffic.skips, 1));
        assert_eq!(catch_up(&mut hub, &mut peer).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn a_stall_must_last_for_its_limit_both_in_ticks_and_on_the_clock() {
    for (ticks, millis, closes) in [(299, 10_001, false), (5000, 9_998, false), (300, 10_001, true)]
    {
        let mut hub = game(Config::default());
        let mut peer = lagging_peer(&mut hub).await;
        sleep(ms(millis)).await;
        hub.emit(&Receipt(1));
        (0..ticks).for_each(|_| assert_eq!(hub.tick().traffic.skips, 1));
        if closes {
            assert_eq!(peer.kicked().await.code, CloseCode::STALLED);
            assert_eq!(inputs(&mut hub), closed_by_server(peer.session(), CloseCode::STALLED));
            assert_eq!(hub.stats().traffic.abandoned, 1);
        } else {
            let heard = catch_up(&mut hub, &mut peer).await;
            assert_eq!(heard, [Heard::Event(Events::Receipt(Receipt(1)))]);
            assert_eq!(inputs(&mut hub), []);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_peer_that_acknowledges_blindly_and_reads_nothing_is_closed_as_stalled() {
    let mut hub = game(Config::default().tick_rate(10));
    let mut peer = Peer::join_over(&mut hub, 1000).await;
    for tick in 0..135 {
        hub.emit(&blob(2000));
        hub.tick();
        sleep(ms(100)).await;
        if tick < 100 {
            peer.send(&numbered(ACK, 1)).await;
        }
    }
    assert_eq!(inputs(&mut hub), closed_by_server(peer.session(), CloseCode::STALLED));
}

#[tokio::test(start_paused = true)]
async fn the_reliable_backlog_holds_its_limit_and_one_more_closes_the_session() {
    for count in [100, 101] {
        let mut hub = game(Config::default().max_backlog_bytes(100 * (5 + 16)));
        let mut peer = lagging_peer(&mut hub).await;
        (0..count).for_each(|number| hub.emit(&Receipt(number)));
        for _ in 0..20 {
            hub.tick();
        }
        if count == 100 {
            let receipts: Vec<_> =
                (0..count).map(|n| Heard::Event(Events::Receipt(Receipt(n)))).collect();
            assert_eq!(catch_up(&mut hub, &mut peer).await, receipts);
        } else {
            peer.kicked().await;
            assert_eq!(peer.heard(), []);
            assert_eq!(
                inputs(&mut hub),
                closed_by_server(peer.session(), CloseCode::BACKLOG_OVERFLOW)
            );
            assert_eq!(hub.stats().traffic.abandoned, 101);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn each_worker_may_emit_its_limit_in_each_tick() {
    let mut hub = game(Config::default().max_emit_bytes(10 * (5 + 64)));
    let mut player = player(&mut hub).await;
    let worker = hub.emitter(1);
    for (count, dropped) in [(10, 0), (11, 1), (10, 0)] {
        (0..count).for_each(|number| hub.emit(&Note(number)));
        (10..20).for_each(|number| worker.emit(&Note(number)));
        assert_eq!(hub.tick().dropped, dropped);
        assert_eq!(heard_by(&mut player).await, notes(0..20));
    }
    let [drops] = hub.drop_stats() else { panic!("{:?}", hub.drop_stats()) };
    assert_eq!((drops.event, drops.cause, drops.count), ("Note", DropCause::BufferFull, 1));
}

#[tokio::test(start_paused = true)]
async fn a_client_stops_acknowledging_when_its_inbox_is_over_its_limit() {
    // A frame with one `Note` counts for its 10 bytes of blocks and 64 more.
    for (limit, skips) in [(740, 0), (739, 1)] {
        let mut hub = game(Config::default());
        let mut player = player_from(&mut hub, Player::builder().max_inbox_bytes(limit)).await;
        for number in 0..10 {
            hub.emit(&Note(number));
            hub.tick();
            settle().await;
        }
        assert_eq!(player.stats().inbox_bytes, 740);
        sleep(ms(1001)).await;
        hub.emit(&Note(10));
        assert_eq!(hub.tick().traffic.skips, skips);

        let mut heard = heard_by(&mut player).await;
        settle().await;
        hub.tick();
        heard.extend(heard_by(&mut player).await);
        assert_eq!(heard, notes(0..11));
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_whose_game_never_looks_holds_twice_its_inbox_and_a_frame() {
    let mut hub = game(Config::default());
    let player = player_from(&mut hub, Player::builder().max_inbox_bytes(10_000)).await;
    let mut seen = Vec::new();
    for _ in 0..450 {
        hub.emit(&blob(2000));
        hub.tick();
        sleep(ms(34)).await;
        assert!(player.stats().inbox_bytes <= 20_000 + 2072);
        seen.extend(inputs(&mut hub));
    }
    assert_eq!(seen, closed_by_server(player.session(), CloseCode::STALLED));
}

#[tokio::test(start_paused = true)]
async fn a_kicked_peer_has_until_the_close_timeout_to_read() {
    let kick = async |hub: &mut Game| {
        let peer = Peer::join_over(hub, 1000).await;
        hub.emit(&blob(2000));
        hub.kick(peer.session(), CloseCode::KICKED, "");
        hub.tick();
        peer
    };
    let mut hub = game(Config::default());

    let mut in_time = kick(&mut hub).await;
    sleep(ms(2999)).await;
    assert_eq!(inputs(&mut hub), []);
    in_time.kicked().await;
    assert_eq!(in_time.heard(), [Heard::Event(Events::Blob(blob(2000)))]);
    assert_eq!(inputs(&mut hub), closed_by_server(in_time.session(), CloseCode::KICKED));

    let late = kick(&mut hub).await;
    sleep(ms(3001)).await;
    assert_eq!(inputs(&mut hub), closed_by_server(late.session(), CloseCode::KICKED));
}

#[tokio::test(start_paused = true)]
async fn talking_does_not_put_off_the_close_timeout() {
    let mut hub = game(Config::default());
    let mut peer = Peer::join(&mut hub).await;
    hub.kick(peer.session(), CloseCode::KICKED, "");
    hub.tick();
    for number in 0..3 {
        sleep(ms(999)).await;
        peer.send(&step(number)).await;
    }
    assert_eq!(inputs(&mut hub), []);
    sleep(ms(4)).await;
    assert_eq!(inputs(&mut hub), closed_by_server(peer.session(), CloseCode::KICKED));
}
