//! A link breaks at each awkward moment, and the session goes on, or ends and says why.

use std::sync::{Arc, Mutex};

use subs_runtime::prelude::*;
use tokio::time::sleep;

use crate::game::*;

const BREAK: [&str; 2] = ["detached 4001", "reattached"];

#[tokio::test(start_paused = true)]
async fn a_cut_during_a_trade_loses_and_repeats_nothing_either_way() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    hub.set_owner(HERO, client.session());
    trade(&mut hub, 0..24).await;
    for _ in 0..6 {
        client.receive().await;
    }
    // The first arrives and is not acknowledged, the second is lost, and the third waits.
    client.core.send(&Step(1)).unwrap();
    client.flush().await;
    client.core.send(&Step(2)).unwrap();
    while client.core.next_message().is_some() {}
    client.cut().await;
    client.core.send(&Step(3)).unwrap();
    assert_eq!(inputs(&mut hub), ["Step(1)", BREAK[0]]);
    assert!(hub.session_stats(client.session()).unwrap().is_detached);

    hub.set_interest(client.session(), Interest::blind());
    hub.set(HERO, &Gold(5));
    hub.emit(&noise(1));
    trade(&mut hub, 24..40).await;
    client.reattach(&hub).await;
    assert_eq!(inputs(&mut hub), [BREAK[1], "Step(2)", "Step(3)"]);
    hub.tick();
    client.exchange().await;
    let in_the_break = ["lost 1", "entered [Gold(Gold(5))]"].map(String::from).into();
    let parts =
        [trades(0..6), BREAK.map(String::from).into(), trades(6..24), in_the_break, trades(24..40)];
    assert_eq!(client.heard(), [parts.concat(), vec!["view complete".into()]].concat());
    assert_eq!(hub.owner(HERO), Some(client.session()));
}

#[tokio::test(start_paused = true)]
async fn a_client_returns_before_any_frame_and_after_a_quiet_spell() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    for (first, quiet_seconds) in [(0, 0), (2, 100)] {
        for _ in 0..quiet_seconds {
            play(&mut hub, 10).await;
            client.exchange().await;
        }
        client.cut().await;
        client.reattach(&hub).await;
        assert_eq!(inputs(&mut hub), BREAK);
        trade(&mut hub, first..first + 2).await;
        client.exchange().await;
        assert_eq!(client.heard_of_the_game(), trades(first..first + 2));
    }
}

#[tokio::test(start_paused = true)]
async fn a_return_displaces_a_link_that_looks_alive_and_nothing_on_that_link_counts() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    trade(&mut hub, 0..3).await;
    let mut old = client.abandon_link();
    client.reattach(&hub).await;
    assert_eq!(inputs(&mut hub), BREAK);

    // A command, a goodbye, and then longer than its silence limit.
    old.send(&[5, 3, 9, 0, 0, 0]).await;
    old.send(&[10, 0xe8, 0x03]).await;
    for _ in 0..60 {
        assert_eq!(play(&mut hub, 10).await, [""; 0]);
        client.exchange().await;
    }
    trade(&mut hub, 3..4).await;
    client.exchange().await;
    assert_eq!(client.heard_of_the_game(), trades(0..4));
}

#[tokio::test(start_paused = true)]
async fn an_acknowledgement_during_the_replay_skips_nothing() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    trade(&mut hub, 0..50).await;
    client.cut().await;
    // It holds about three frames, so the server is still replaying when each `ACK` comes.
    client.ask_on(Wire::dial_with(&hub.acceptor(), 64)).await;
    let mut next = 50;
    while client.receive().await.is_some() {
        let frames = client.core.stats().frames as u32;
        client.wire.as_mut().unwrap().send(&[&[6][..], &frames.to_le_bytes()].concat()).await;
        if next < 60 {
            trade(&mut hub, next..next + 1).await;
            next += 1;
        }
    }
    hub.tick();
    client.exchange().await;
    assert_eq!(client.heard_of_the_game(), trades(0..60));
}

#[tokio::test(start_paused = true)]
async fn the_link_may_break_again_at_any_point_of_a_return() {
    for messages_read in 0..8 {
        let mut hub = game();
        let mut client = Manual::join(&mut hub).await;
        trade(&mut hub, 0..5).await;
        client.core.send(&Step(1)).unwrap();
        client.cut().await;
        for _ in 0..2 {
            client.ask_on(Wire::dial(&hub.acceptor())).await;
            for _ in 0..messages_read {
                client.receive().await;
            }
            client.cut().await;
        }
        client.reattach(&hub).await;
        assert_eq!(inputs(&mut hub), [&BREAK[..], &BREAK, &BREAK, &["Step(1)"]].concat());
        assert_eq!(client.heard_of_the_game(), trades(0..5), "after {messages_read}");
    }
}

#[tokio::test(start_paused = true)]
async fn of_two_returns_that_race_one_has_the_session() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    trade(&mut hub, 0..3).await;
    let _old = client.abandon_link();
    let request = client.reattach_message();
    let mut wires = [Wire::dial(&hub.acceptor()), Wire::dial(&hub.acceptor())];
    for wire in &mut wires {
        wire.send(&request).await;
    }
    settle().await;
    assert_eq!(inputs(&mut hub), [BREAK, BREAK].concat());
    trade(&mut hub, 3..4).await;

    let mut received = [Vec::new(), Vec::new()];
    for (wire, received) in wires.iter_mut().zip(&mut received) {
        while let Some(message) = wire.next().await {
            received.push(message);
        }
    }
    received.sort_by_key(Vec::len);
    assert!(received[0].len() < received[1].len());
    assert_eq!(received[1][0][0], REATTACHED);
    received[1].iter().for_each(|message| client.core.receive(message, ms(0)));
    assert_eq!(client.heard_of_the_game(), trades(0..4));
}

#[tokio::test(start_paused = true)]
async fn silence_and_a_stall_detach_whichever_side_says_so() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    assert_eq!(play(&mut hub, 205).await, ["detached 4009"]);
    client.exchange().await;
    client.reattach(&hub).await;
    assert_eq!(inputs(&mut hub), ["reattached"]);

    let mut stalled = Vec::new();
    for number in 0..120 {
        hub.emit(&Trade(number));
        stalled.extend(play(&mut hub, 1).await);
    }
    assert_eq!(stalled, ["detached 4012"]);
    while client.receive().await.is_some() {}
    client.reattach(&hub).await;
    assert_eq!(play(&mut hub, 1).await, ["reattached"]);
    client.exchange().await;
    let mut heard = client.heard();
    let breaks: Vec<_> = heard.extract_if(.., |line| line.starts_with("detached")).collect();
    heard.retain(|line| line != "reattached");
    assert_eq!(
        (breaks, heard),
        (vec!["detached 4009".into(), "detached 4012".into()], trades(0..120))
    );

    let mut wire = client.abandon_link();
    wire.send(&[10, 0xa9, 0x0f]).await;
    settle().await;
    assert_eq!(inputs(&mut hub), ["detached 4009"]);
}

#[tokio::test(start_paused = true)]
async fn the_window_is_counted_in_ticks_and_replaces_the_stall_limit() {
    for (ticks, end) in [(300, None), (301, Some(CloseCode::SESSION_EXPIRED))] {
        let mut hub = game();
        let mut client = Manual::join(&mut hub).await;
        client.cut().await;
        assert_eq!(inputs(&mut hub), [BREAK[0]]);
        sleep(10 * WINDOW).await;
        trade(&mut hub, 0..ticks).await;
        client.reattach(&hub).await;
        assert_eq!(client.end(), end);
        assert_eq!(inputs(&mut hub), [if end.is_some() { "left 4016" } else { BREAK[1] }]);
        assert_eq!(hub.stats().traffic.abandoned, if end.is_some() { 301 } else { 0 });
    }
}

#[tokio::test(start_paused = true)]
async fn a_return_that_the_game_has_not_yet_taken_is_in_time() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    client.cut().await;
    assert_eq!(inputs(&mut hub), [BREAK[0]]);
    client.reattach(&hub).await;
    (0..400).for_each(|_| _ = hub.tick());
    assert_eq!(play(&mut hub, 1).await, [BREAK[1]]);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_returns_too_late_is_told_what_ended_its_session() {
    let mut hub = Game::new(config().max_backlog_bytes(100)).unwrap();
    let [mut kicked, mut flooded] = [Manual::join(&mut hub).await, Manual::join(&mut hub).await];
    kicked.cut().await;
    flooded.cut().await;
    hub.kick(kicked.session(), CloseCode::game(4100), "cheating");
    trade(&mut hub, 0..20).await;
    assert_eq!(inputs(&mut hub), [BREAK[0], BREAK[0], "left 4100", "left 4013"]);
    kicked.reattach(&hub).await;
    flooded.reattach(&hub).await;
    assert_eq!(kicked.core.closed().unwrap().reason, "cheating");
    assert_eq!(flooded.end(), Some(CloseCode::BACKLOG_OVERFLOW));

    let mut client = Manual::join(&mut hub).await;
    client.cut().await;
    hub.shutdown().await;
    assert_eq!(inputs(&mut hub), [BREAK[0], "left 4000"]);
    let mut restarted = game();
    let _in_its_slot = Manual::join(&mut restarted).await;
    client.reattach(&restarted).await;
    assert_eq!(client.end(), Some(CloseCode::UNKNOWN_SESSION));
}

#[tokio::test(start_paused = true)]
async fn a_kick_that_races_a_return_is_what_both_sides_are_told() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    let (_old, session) = (client.abandon_link(), client.session());
    // From inside the hook, so that the old link learns of both at once.
    let hub = Arc::new(Mutex::new(hub));
    let own = Arc::clone(&hub);
    let kicking = hub.lock().unwrap().acceptor_with(move |_| {
        let hub = &mut *own.lock().unwrap();
        hub.kick(session, CloseCode::KICKED, "");
        hub.tick();
        async { Ok(()) }
    });
    assert_eq!(Wire::dial(&kicking).refusal_of(&client.reattach_message()).await, 4014);
    assert_eq!(inputs(&mut hub.lock().unwrap()), ["left 4014"]);
}

#[tokio::test(start_paused = true)]
async fn no_other_close_detaches() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    hub.kick(client.session(), CloseCode::STALLED, "");
    hub.tick();
    client.exchange().await;
    client.wire = None;
    client.reattach(&hub).await;
    assert_eq!(
        (inputs(&mut hub), client.end()),
        (vec!["left 4012".into()], Some(CloseCode::STALLED))
    );

    for (last_words, left) in [(&[10, 0xe8, 0x03][..], "left 1000"), (&[200], "left 4002")] {
        let mut client = Manual::join(&mut hub).await;
        client.wire.as_mut().unwrap().send(last_words).await;
        client.cut().await;
        assert_eq!(inputs(&mut hub), [left]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_of_wire_1_0_is_never_detached_nor_any_without_a_window() {
    let mut hub = game();
    let mut wire = Wire::dial(&hub.acceptor());
    wire.send(b"\x01subs\x01\x00").await;
    assert!(wire.next().await.unwrap().ends_with(b"}"), "its WELCOME has only the catalog");
    drop(wire);
    settle().await;
    assert_eq!(inputs(&mut hub), ["joined", "left 4001"]);

    let mut hub = Game::new(Config::default()).unwrap();
    let mut client = Manual::join(&mut hub).await;
    client.cut().await;
    assert_eq!(
        (inputs(&mut hub), client.end()),
        (vec!["left 4001".into()], Some(CloseCode::LINK_FAILED))
    );
}

#[tokio::test(start_paused = true)]
async fn commands_that_waited_out_a_break_have_its_time_and_no_more() {
    // At ten a second, 20 s and one burst allow 210.
    for (sent, taken) in [(200, 200), (300, 210)] {
        let mut hub = game();
        let mut client = Manual::join(&mut hub).await;
        client.cut().await;
        sleep(ms(20_000)).await;
        (0..sent).for_each(|number| client.core.send(&Step(number)).unwrap());
        client.reattach(&hub).await;
        assert_eq!(inputs(&mut hub).len() - BREAK.len(), taken);
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_link_brings_no_new_allowance() {
    let mut hub = game();
    let mut client = Manual::join(&mut hub).await;
    for _ in 0..3 {
        (0..10).for_each(|number| client.core.send(&Step(number)).unwrap());
        client.exchange().await;
        client.cut().await;
        client.reattach(&hub).await;
    }
    inputs(&mut hub);
    assert_eq!((hub.command_stats()[0].received, hub.command_stats()[0].over_rate), (10, 20));
}

#[tokio::test(start_paused = true)]
async fn commands_that_waited_out_several_breaks_are_within_the_inbound_rate() {
    let limits = config().max_message_bytes(200).max_inbound_bytes_per_second(200);
    let mut hub = Game::new(limits.silence_limit(ms(2000))).unwrap();
    let mut client = Manual::join(&mut hub).await;
    client.cut().await;
    // Returns that carry nothing, for far longer than the silence limit.
    for round in 0..30 {
        (0..20).for_each(|number| client.core.send(&Step(20 * round + number)).unwrap());
        sleep(ms(900)).await;
        client.ask_on(Wire::dial(&hub.acceptor())).await;
        client.cut().await;
    }
    client.reattach(&hub).await;
    for _ in 0..20 {
        play(&mut hub, 1).await;
        client.exchange().await;
    }
    let stats = hub.command_stats()[0];
    assert_eq!((stats.received + stats.over_rate, client.end()), (600, None));
}
